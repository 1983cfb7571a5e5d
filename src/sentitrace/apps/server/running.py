"""Starts and stops the server."""

import ipaddress
import logging
import os
import re
import signal
import socket
from collections.abc import Callable

import uvicorn
from fastapi import FastAPI

from ...common.errors import InputError
from ...inference.explainer import Explainer
from .batching import Batcher
from .routes import build_app

logger = logging.getLogger(__name__)

TOKEN_VARIABLE = "SENTITRACE_TOKEN"
# Longer than the minute for which proxies commonly keep a connection, so that they never reuse one that is closing.
_KEEP_ALIVE_SECONDS = 75


def serve(load: Callable[[], Explainer], host: str, port: int) -> None:
    """Serve until SIGTERM or Ctrl-C, and then finish the open requests."""
    token = read_token()
    # A trial finds a bad address before the model loads. It is closed, or early clients would hang until then.
    with _listen(host, port) as trial:
        warn_if_open(trial.getsockname()[0], token)
    server = build_server(build_app(Batcher(load()), token))
    # Uvicorn raises a signal again once it has stopped for it. With these handlers, the exit status is still 0.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: setattr(server, "should_exit", True))
    with _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
        print(f"Serving at {url}, with docs at /docs. Ctrl-C stops it.", flush=True)
        server.run([listener])


def build_server(app: FastAPI) -> uvicorn.Server:
    """A server that keeps no access log, since a URL may hold a text."""
    config = uvicorn.Config(
        app, lifespan="off", ws="none", log_config=None, access_log=False, timeout_keep_alive=_KEEP_ALIVE_SECONDS
    )
    return uvicorn.Server(config)


def warn_if_open(address: str, token: str | None) -> None:
    """Warn if other machines could use a server at this IP address without a token."""
    if token is None and not ipaddress.ip_address(address).is_loopback:
        logger.warning(
            "Anyone who can reach this machine can use the server. Set %s to ask for a token.", TOKEN_VARIABLE
        )


def read_token() -> str | None:
    """The token is not an option, since every account on a machine can read a process's arguments."""
    token = os.environ.get(TOKEN_VARIABLE)
    if token == "":
        raise InputError(f"{TOKEN_VARIABLE} is empty. Give it a token, or unset it to serve without one.")
    if token is not None and not re.fullmatch("[!-~]+", token):
        raise InputError(f"{TOKEN_VARIABLE} must be printable ASCII without spaces or line breaks, to fit in a header.")
    return token


def _listen(host: str, port: int) -> socket.socket:
    try:
        # IPv4 sorts first, so that "localhost" answers at 127.0.0.1.
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
    except (socket.gaierror, UnicodeError) as error:
        raise InputError(f"--host {host!r:.80} is not a known name or address.") from error
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else error
        raise InputError(f"Cannot listen at {host}, port {port}: {reason}. Try another --host or --port.") from error
    # Connections inherit this. Without it, an answer's body waits some 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
