"""Watches the connections that event loops make.

asyncio's selector loop uses ordinary sockets, which `sockets` sees; this module only tells it who dials, and by
what name. uvloop and the proactor loop of Windows do their I/O in C. On those, plaintext is read from asyncio's
streams, which aiokafka uses, and TLS as everywhere from the SSLObject.
"""

from __future__ import annotations

import asyncio
from asyncio.selector_events import BaseSelectorEventLoop
from functools import wraps
from socket import gaierror

from .calls import calling_kafka_library, watch_calls
from .connection import Connection, Dial, connection_of, dial_in_context, follow
from .imports import hide_own_frame
from .sockets import first_bytes, host_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Awaitable, Callable, Iterable

    from _typeshed import ReadableBuffer

    from .calls import Ending

    Opened = tuple[asyncio.BaseTransport, asyncio.BaseProtocol]


def watch_loop(loop_class: type[asyncio.AbstractEventLoop]) -> None:
    original: Callable[..., Awaitable[Opened]] = loop_class.create_connection

    @wraps(original)
    async def create_connection(
        loop: asyncio.AbstractEventLoop,
        protocol_factory: Callable[[], asyncio.BaseProtocol],
        host: str | None = None,
        port: int | str | None = None,
        **options: object,
    ) -> Opened:
        dial = _LoopDial(loop, host, port, options)
        previous = dial_in_context.get()
        dial_in_context.set(dial)
        try:
            opened = await original(loop, lambda: dial.adopt(protocol_factory()), host, port, **options)
        except BaseException as error:
            dial.end(None, error)
            hide_own_frame(error)
            raise
        else:
            dial.end(opened[0], None)
            return opened
        finally:
            if dial_in_context.get() is dial:
                dial_in_context.set(previous)

    setattr(loop_class, "create_connection", create_connection)  # noqa: B010


class _LoopDial(Dial):
    def __init__(self, loop: object, host: str | None, port: int | str | None, options: dict[str, object]) -> None:
        super().__init__(host_text(host) if host else None, calling_kafka_library())
        self._uses_sockets = isinstance(loop, BaseSelectorEventLoop)
        self._attempt: Connection | None = None
        if self.host and str(port).isdecimal():
            self._attempt = Connection(self.host, int(str(port)), self.library)
        self.connection = connection_of(options.get("sock")) or (None if self._uses_sockets else self._attempt)

    def adopt(self, protocol: asyncio.BaseProtocol) -> asyncio.BaseProtocol:
        if self.connection and not self._uses_sockets and isinstance(protocol, asyncio.StreamReaderProtocol):
            follow(protocol, self.connection)
        return protocol

    def end(self, transport: asyncio.BaseTransport | None, error: BaseException | None) -> None:
        self.ended = True
        try:
            if transport and self.connection:
                local, remote = transport.get_extra_info("sockname"), transport.get_extra_info("peername")
                self.connection.connected(local, remote)
            elif error:
                self._note_failure(error)
            if self.connection and self.library:
                self.connection.announce()
        except Exception:
            pass
        # The transport's context keeps this object for as long as the connection lasts.
        self.tls_object = None

    def _note_failure(self, error: BaseException) -> None:
        # A selector loop has no socket yet when its lookup fails. Its other failed dials are reported by now.
        if not self.connection and isinstance(error, (gaierror, UnicodeError)):
            self.connection = self._attempt
        connection = self.connection
        if not connection:
            return
        if isinstance(error, Exception):
            if not connection.is_connected:
                connection.dial_failed(error)
            elif isinstance(error, ConnectionResetError):
                # Without a number, it is the loop's own word for a close during the handshake.
                connection.closed("broker", "reset" if error.errno else "fin")
            elif connection.uses_tls:
                connection.tls_failed(error)
        connection.closed("client")


def watch_streams() -> None:
    watch_calls(asyncio.StreamWriter, "write", _on_write)
    watch_calls(asyncio.StreamWriter, "writelines", _on_writelines, takes_iterable=True)
    watch_calls(asyncio.StreamWriter, "close", _on_close)
    watch_calls(asyncio.StreamReaderProtocol, "data_received", _on_data)
    watch_calls(asyncio.StreamReaderProtocol, "eof_received", _on_eof)
    watch_calls(asyncio.StreamReaderProtocol, "connection_lost", _on_lost)


def _connection_of_writer(writer: asyncio.StreamWriter) -> Connection | None:
    return connection_of(vars(writer)["_protocol"])


def _on_write(writer: asyncio.StreamWriter, data: ReadableBuffer) -> Ending | None:
    connection = _connection_of_writer(writer)
    if not connection or connection.uses_tls:
        return None
    return connection.sending(lambda _: first_bytes(data, None))


def _on_writelines(writer: asyncio.StreamWriter, data: Iterable[ReadableBuffer]) -> Ending | None:
    return _on_write(writer, b"".join(data)) if _connection_of_writer(writer) else None


def _on_close(writer: asyncio.StreamWriter) -> None:
    connection = _connection_of_writer(writer)
    if connection:
        connection.closed("client")


def _on_data(protocol: asyncio.BaseProtocol, data: ReadableBuffer) -> None:
    connection = connection_of(protocol)
    if connection and not connection.uses_tls:
        connection.received(first_bytes(data, None))


def _on_eof(protocol: asyncio.BaseProtocol) -> None:
    connection = connection_of(protocol)
    if connection:
        connection.closed("broker")


def _on_lost(protocol: asyncio.BaseProtocol, exc: Exception | None) -> None:
    connection = connection_of(protocol)
    if connection and connection.is_connected:
        if exc:
            connection.failed(exc)
        connection.closed("client")
