"""Stops the Python under test from reaching anything but loopback, and reports each try."""

import sys
from typing import Any


def refuse(event: str, arguments: tuple[Any, ...]) -> None:
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in ("127.0.0.1", b"127.0.0.1", "::1", "localhost", b"localhost"):
        print("NOT LOOPBACK:", host, file=sys.stderr, flush=True)
        raise OSError(f"{host} is not loopback")


sys.addaudithook(refuse)
