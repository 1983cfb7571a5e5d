"""Starts a Ray that stays on this machine, or joins a cluster."""

import logging
import os
import socket
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from urllib.parse import urlsplit

from ..common.errors import InputError

_CONNECT_SECONDS = 10


@contextmanager
def _environment(changes: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in changes if name in os.environ}
    os.environ.update(changes)
    try:
        yield
    finally:
        for name in changes:
            del os.environ[name]
        os.environ.update(before)


@contextmanager
def _confined() -> Iterator[None]:
    """The environment that the processes of a local Ray inherit."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        changes = {
            # Despite its name, this is the switch that makes Ray listen on loopback alone. It is read on import.
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_USAGE_STATS_ENABLED": "0",
            # Even so, Ray would ask cloud metadata services where it runs. This proxy refuses every connection.
            "http_proxy": f"http://127.0.0.1:{closed.getsockname()[1]}",
            "no_proxy": "127.0.0.1,localhost",
            # The model is in the cache by now.
            "HF_HUB_OFFLINE": "1",
        }
        with _environment(changes):
            yield


def _host_and_port(address: str) -> tuple[str, int]:
    refusal = InputError(f"--ray-address must be the head node's HOST:PORT, or auto, but is {address!r}.")
    try:
        place = urlsplit(f"//{address}")
        port = place.port
    except ValueError:
        raise refusal from None
    if "://" in address or not place.hostname or not port:
        raise refusal
    return place.hostname, port


def check_reachable(address: str) -> None:
    """Refuse at once an address at which Ray would go on knocking for minutes."""
    if address == "auto":
        return
    place = _host_and_port(address)
    try:
        socket.create_connection(place, _CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise OSError(f"No Ray cluster answers at {address}: {error}") from error


@contextmanager
def ray_cluster(address: str | None, workers: int | None) -> Iterator[None]:
    """Connect to the cluster at `address` or, without one, to a new local one with a core for each worker."""
    # Ray's core logs errors about Ray Data's own actors that need no action.
    log_level = {"RAY_BACKEND_LOG_LEVEL": os.environ.get("RAY_BACKEND_LOG_LEVEL", "fatal")}
    confinement = _confined() if address is None else nullcontext()
    with _environment(log_level), confinement:
        import ray

        local_options = {} if address else {"num_cpus": workers, "include_dashboard": False}
        try:
            ray.init(address or "local", logging_level=logging.ERROR, log_to_driver=False, **local_options)
        except (RuntimeError, ValueError, ray.exceptions.RayError) as error:
            attempt = f"join Ray at {address}" if address else "start Ray"
            raise OSError(f"Cannot {attempt}: {error}") from error
    try:
        yield
    finally:
        ray.shutdown()
