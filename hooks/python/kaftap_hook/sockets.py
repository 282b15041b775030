"""Watches name lookups and TCP sockets: those of the standard library, or gevent's."""

from __future__ import annotations

import errno
import os
from _socket import AF_INET, AF_INET6, MSG_PEEK, SHUT_RD, SO_ERROR, SOCK_STREAM, SOL_SOCKET

from .calls import calling_kafka_library, watch_calls
from .connection import Connection, connection_of, current_dial, follow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from socket import socket
    from types import ModuleType

    from _typeshed import ReadableBuffer

    from .calls import Ending

# Clients dial an address. This has the name that they last looked up to get it.
_names: dict[tuple[str, int], str] = {}
_MAX_NAMES = 4096


def watch(module: ModuleType) -> None:
    watch_calls(module, "getaddrinfo", _on_lookup)
    watch_calls(module.socket, "connect", _on_connect)
    watch_calls(module.socket, "connect_ex", _on_connect)
    watch_calls(module.socket, "getsockopt", _on_getsockopt)
    watch_calls(module.socket, "send", _on_send)
    watch_calls(module.socket, "sendmsg", _on_sendmsg, takes_iterable=True)
    watch_calls(module.socket, "recv", _on_recv)
    watch_calls(module.socket, "recv_into", _on_recv_into)
    watch_calls(module.socket, "shutdown", _on_shutdown)
    # close() leaves the socket open while a file from makefile() uses it.
    watch_calls(module.socket, "_real_close", _on_shutdown)


def watch_sendall(socket_class: object) -> None:
    watch_calls(socket_class, "sendall", _on_send)


def first_bytes(buffer: ReadableBuffer, count: object) -> bytes:
    """A copy of what a call has sent or received. sendall() returns no count, and has sent everything."""
    with memoryview(buffer) as view, view.cast("B") as octets:
        return bytes(octets[:count] if isinstance(count, int) else octets)


def host_text(host: object) -> str:
    return host.decode(errors="replace") if isinstance(host, bytes) else str(host)


def note_connected(sock: socket, connection: Connection) -> None:
    """Raises if the socket is not connected."""
    if connection.is_connected:
        return
    connection.connected(sock.getsockname(), sock.getpeername())
    dial = current_dial()
    if dial:
        dial.connection = connection


def _on_lookup(host: object, port: int | str | None, *_: object, **__: object) -> Ending | None:
    if host is None or port is None:
        return None
    name = host_text(host)
    library = calling_kafka_library()
    attempt = Connection(name, int(port), library) if library else None

    def ending(result: object, error: BaseException | None) -> None:
        if attempt and isinstance(error, Exception):
            attempt.announce()
            attempt.dial_failed(error)
        if isinstance(result, list):
            if len(_names) > _MAX_NAMES:
                _names.clear()
            _names.update({entry[4][:2]: name for entry in result})

    return ending


def _on_connect(sock: socket, address: tuple[str, int]) -> Ending | None:
    if sock.family not in (AF_INET, AF_INET6) or sock.type != SOCK_STREAM:
        return None
    # kafka-python calls connect_ex() again and again until it succeeds.
    connection = connection_of(sock) or _open(sock, host_text(address[0]), address[1])
    if connection.is_connected:
        return None

    def ending(result: object, error: BaseException | None) -> None:
        if error:
            connection.failed(error)
        else:
            _note_dial_result(sock, connection, result)

    return ending


def _open(sock: socket, host: str, port: int) -> Connection:
    dial = current_dial()
    library = dial.library if dial else calling_kafka_library()
    connection = Connection((dial and dial.host) or _names.get((host, port), host), port, library)
    follow(sock, connection)
    if library:
        connection.announce()
    return connection


def _note_dial_result(sock: socket, connection: Connection, code: object) -> None:
    if not code or code == errno.EISCONN:
        note_connected(sock, connection)
    elif isinstance(code, int):
        connection.failed(OSError(code, os.strerror(code)))


def _on_getsockopt(sock: socket, level: int, option: int, *_: object) -> Ending | None:
    """This is how asyncio learns the result of a dial."""
    connection = connection_of(sock)
    if not connection or connection.is_connected or (level, option) != (SOL_SOCKET, SO_ERROR):
        return None
    return lambda code, error: None if error else _note_dial_result(sock, connection, code)


def _on_send(sock: socket, data: ReadableBuffer, *_: object, **__: object) -> Ending | None:
    return _on_sendmsg(sock, [data])


def _on_sendmsg(sock: socket, buffers: Sequence[ReadableBuffer], *_: object) -> Ending | None:
    connection = connection_of(sock)
    if not connection:
        return None
    if connection.uses_tls:
        return lambda _, error: connection.failed(error) if error else None

    def sent(count: object) -> bytes:
        note_connected(sock, connection)
        data = bytearray()
        for buffer in buffers:
            data += first_bytes(buffer, count - len(data) if isinstance(count, int) else None)
        return bytes(data)

    return connection.sending(sent)


def _on_recv(sock: socket, size: int, flags: int = 0) -> Ending | None:
    return _receiving(sock, None, flags) if size else None


def _on_recv_into(sock: socket, buffer: ReadableBuffer, nbytes: int = 0, flags: int = 0) -> Ending | None:
    return _receiving(sock, buffer, flags) if connection_of(sock) and memoryview(buffer).nbytes else None


def _receiving(sock: socket, buffer: ReadableBuffer | None, flags: int) -> Ending | None:
    connection = connection_of(sock)
    if not connection or flags & MSG_PEEK:
        return None

    def ending(result: object, error: BaseException | None) -> None:
        if error:
            connection.failed(error)
        elif not result:
            connection.closed("broker")
        elif not connection.uses_tls:
            connection.received(received_bytes(result, buffer))

    return ending


def received_bytes(result: object, buffer: ReadableBuffer | None) -> bytes:
    """A read returns its bytes, or how many it has put in the caller's buffer."""
    return result if isinstance(result, bytes) else first_bytes(buffer if buffer is not None else b"", result)


def _on_shutdown(sock: socket, how: int | None = None) -> None:
    connection = connection_of(sock)
    if connection and how != SHUT_RD:
        connection.closed("client")
