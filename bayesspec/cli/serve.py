"""`bayesspec serve`: the preview, on this machine only."""

import sys
from argparse import Namespace
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock
from typing import Any
from urllib.parse import unquote, urlsplit

from bayesspec.cli.inputs import allowed_folders, named_specs
from bayesspec.core.errors import UsageError
from bayesspec.language import Message
from bayesspec.publish.preview import Preview
from bayesspec.spec.finding import default_paths

HOST = "127.0.0.1"


class _Server(ThreadingHTTPServer):
    preview: Preview
    # Browsers open idle connections, so each has a thread; pages are made one at a time.
    busy = Lock()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_GET(self) -> None:
        # Another site's page can reach loopback under that site's name, by rebinding it.
        if self.headers.get("Host", "").rsplit(":", 1)[0] not in (HOST, "localhost"):
            return self.send_error(HTTPStatus.FORBIDDEN)
        url, preview = urlsplit(self.path), self.server.preview
        name = unquote(url.path).removeprefix("/") or "index.html"
        with self.server.busy:
            stamp = preview.stamp(name)
            body = (stamp if url.query == "stamp" else preview.page(name, stamp)).encode()
        self.send_response(HTTPStatus.OK if stamp else HTTPStatus.NOT_FOUND)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)
        return None

    def log_message(self, format: str, *args: Any) -> None:
        pass


def run(arguments: Namespace) -> int:
    named_specs(arguments)
    try:
        server = _Server((HOST, arguments.port), _Handler)
    except (OSError, OverflowError) as failure:
        raise UsageError(Message("command.port", port=arguments.port, failure=failure)) from None
    paths = arguments.paths or default_paths()
    server.preview = Preview(paths, allowed_folders(arguments), arguments.lang, arguments.templates)
    with server:
        print(f"Open http://{HOST}:{server.server_port}/ (Ctrl-C stops it)", flush=True)
        server.serve_forever()
    return 0
