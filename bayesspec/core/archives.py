"""Zip archives whose bytes depend on their content alone."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

EPOCH = (1980, 1, 1, 0, 0, 0)


def undated(saved: BytesIO) -> bytes:
    repacked = BytesIO()
    with ZipFile(saved) as old, ZipFile(repacked, "w") as new:
        for name in old.namelist():
            entry = ZipInfo(name, EPOCH)
            entry.create_system = 0
            new.writestr(entry, old.read(name), ZIP_DEFLATED)
    return repacked.getvalue()
