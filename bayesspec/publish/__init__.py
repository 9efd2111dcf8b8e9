"""Folders of handouts: safe writing, the index, sets of sheets and the preview."""
