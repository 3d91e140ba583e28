"""The HTTP server, and the requests that it refuses."""

import traceback
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Any
from urllib.parse import parse_qsl

import msgspec

from tdplay.web._table import PageState, Table

LARGEST_REQUEST = 256 * 1024
_LOOPBACK = "127.0.0.1"
_JSON = "application/json"
_FILES = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/board.js": ("board.js", "text/javascript"),
    "/page.js": ("page.js", "text/javascript"),
}
_QUESTIONS = {
    "/api/setup": Table.setup,
    "/api/view": Table.view,
    "/api/reply": Table.reply,
    "/api/values": Table.values,
}
_REVIEW = "/review"  # a form posts the game here, so that the answer opens as a page
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src data:; "
    "style-src 'self' 'unsafe-inline'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Server(ThreadingHTTPServer):
    """Serves a table at `url`, once `serve_forever` is called. Port 0 is any free one."""

    def __init__(self, table: Table, port: int = 0) -> None:
        super().__init__((_LOOPBACK, port), _Handler)
        self.table = table
        self.url = f"http://{_LOOPBACK}:{self.server_port}/"


class _Refusal(Exception):
    """Its arguments are a status and a reason."""


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 10

    def handle(self) -> None:
        with suppress(ConnectionError):  # a tab was closed
            super().handle()

    def do_GET(self) -> None:
        try:
            self._check_sender()
            self._send(HTTPStatus.OK, *(self._file() if self.command == "GET" else self._answer()))
        except _Refusal as refusal:
            status, reason = refusal.args
            self._send(status, msgspec.json.encode({"error": reason}), _JSON)

    do_POST = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal stays quiet."""

    def _check_sender(self) -> None:
        # Another site can point its own name at the loopback address, but cannot hide that name.
        port = self.server.server_port
        hosts = [f"{name}:{port}".removesuffix(":80") for name in (_LOOPBACK, "localhost")]
        if (host := self.headers["Host"]) not in hosts:
            raise _Refusal(HTTPStatus.FORBIDDEN, f"this page is only at {self.server.url}")
        if self.headers["Origin"] not in (None, f"http://{host}"):
            raise _Refusal(HTTPStatus.FORBIDDEN, "requests from other origins are refused")

    def _file(self) -> tuple[bytes, str]:
        if (path := self.path.partition("?")[0]) not in _FILES:
            raise _Refusal(HTTPStatus.NOT_FOUND, "there is no such page")
        name, kind = _FILES[path]
        return (files("tdplay.web") / "static" / name).read_bytes(), kind

    def _body(self) -> bytes:
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal():
            raise _Refusal(HTTPStatus.LENGTH_REQUIRED, "a request must state its length")
        if float(length) > LARGEST_REQUEST:
            raise _Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "the request is too large")
        return self.rfile.read(int(float(length)))

    def _answer(self) -> tuple[bytes, str]:
        body = self._body()
        if self.path not in (*_QUESTIONS, _REVIEW):
            raise _Refusal(HTTPStatus.NOT_FOUND, "there is no such question")
        # A browser asks leave before it sends this type across origins, and never gets it.
        if self.headers.get_content_type() != _JSON and self.path != _REVIEW:
            raise _Refusal(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, f"a request must be {_JSON}")
        try:
            if self.path == _REVIEW:
                game = dict(parse_qsl(body.decode())).get("game", "")
                report = self.server.table.review(msgspec.json.decode(game, type=PageState))
                return report.encode(errors="replace"), "text/html"
            page = msgspec.json.decode(body, type=PageState)
            return msgspec.json.encode(_QUESTIONS[self.path](self.server.table, page)), _JSON
        except (ValueError, msgspec.DecodeError) as error:
            raise _Refusal(HTTPStatus.BAD_REQUEST, str(error)) from None
        except Exception as error:  # a user's game can raise anything
            traceback.print_exc()
            raise _Refusal(HTTPStatus.INTERNAL_SERVER_ERROR, repr(error)) from None

    def _send(self, status: HTTPStatus, body: bytes, kind: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        for name, value in _HEADERS.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
