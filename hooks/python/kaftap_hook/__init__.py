"""Reports a Python program's Kafka connections to the Kaftap that started it.

`channel` is the link to Kaftap, and `connection` turns what happens to one connection into messages on it.
`sockets`, `tls` and `event_loops` watch the standard library's calls, and those of gevent and uvloop, and
`librdkafka` leads confluent-kafka through a proxy. They load only when the program imports what they watch, so a
program without a network pays almost nothing.
"""

from __future__ import annotations

import os

from . import channel
from .imports import on_import

# Importing `typing` would cost more than the rest of the start-up.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

_started = False


def start() -> None:
    global _started
    path = os.environ.get("KAFTAP_HOOK")
    if _started or not path:
        return
    _started = True
    channel.start(path)
    on_import("socket", _watch_socket)
    on_import("gevent.socket", _watch_gevent_socket)
    on_import("ssl", _watch_ssl)
    on_import("gevent.ssl", _watch_gevent_ssl)
    on_import("asyncio", _watch_asyncio)
    on_import("uvloop", _watch_uvloop)
    on_import("confluent_kafka.cimpl", _watch_librdkafka)


def _watch_socket(module: ModuleType) -> None:
    from . import sockets

    sockets.watch(module)
    sockets.watch_sendall(module.socket)


def _watch_gevent_socket(module: ModuleType) -> None:
    from . import sockets

    # Its sendall() calls its send().
    sockets.watch(module)


def _watch_ssl(module: ModuleType) -> None:
    from . import tls

    tls.watch_sockets(module)
    tls.watch_buffers(module)
    tls.watch_client_certificates(module)


def _watch_gevent_ssl(module: ModuleType) -> None:
    from . import tls

    tls.watch_sockets(module)


def _watch_asyncio(module: ModuleType) -> None:
    from . import event_loops

    event_loops.watch_loop(module.BaseEventLoop)
    event_loops.watch_streams()


def _watch_uvloop(module: ModuleType) -> None:
    from . import event_loops

    event_loops.watch_loop(module.Loop)


def _watch_librdkafka(module: ModuleType) -> None:
    from . import librdkafka

    librdkafka.watch(module)
