"""A page on the loopback address, for playing in a browser."""

from tdplay.web._server import Server
from tdplay.web._table import Table

__all__ = ["Server", "Table"]
