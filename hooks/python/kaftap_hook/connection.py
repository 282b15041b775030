"""One outgoing TCP connection, and the objects through which the program uses it.

Nothing about a connection leaves the process until it is known to be Kafka's: a Kafka library dialled it, or its
first bytes are a Kafka request. Until then its events are held, and if it is not Kafka's they are dropped.
"""

from __future__ import annotations

import errno
from _socket import gaierror, timeout
from _weakref import ref
from contextvars import ContextVar

from . import channel
from .first_request import BYTES_TO_DECIDE, is_kafka_request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .calls import Ending


class Connection:
    def __init__(self, host: str, port: int, library: str | None) -> None:
        self.is_connected = False
        # Once this is set, the socket carries ciphertext, and the plaintext comes from the TLS layer.
        self.uses_tls = False
        self.tls_established = False
        self.ended = False
        self._tls_failed = False
        self._channel: channel.Channel | None = None
        self._number = 0
        self._held_events: list[dict[str, object]] = []
        self._first_bytes = b""
        self._sends_under_way = 0
        self._early_responses: list[bytes] = []
        self.report("open", host=host, port=port, library=library)

    def announce(self) -> None:
        """The connection is Kafka's: reports what has happened so far, and from now on everything."""
        if self._channel:
            return
        self._channel = channel.current()
        self._number = self._channel.next_connection_number()
        for event in self._held_events:
            # After a failed handshake, uvloop never tells the addresses.
            if event["type"] != "connected" or "remote" in event:
                self._channel.send_event(self._number, event)
        self._held_events = []

    def report(self, kind: str, **members: object) -> None:
        if self.ended:
            return
        known = {name: value for name, value in members.items() if value is not None}
        event = {"type": kind, "time": channel.now(), **known}
        if self._channel:
            self._channel.send_event(self._number, event)
        else:
            self._held_events.append(event)

    def connected(self, local: object, remote: object) -> None:
        """uvloop tells the addresses only after the TLS handshake, so they may come with a second call."""
        ends = {"local": _endpoint(local), "remote": _endpoint(remote)}
        if not self.is_connected:
            self.is_connected = True
            self.report("connected", **ends)
        elif local and remote:
            for event in self._held_events:
                if event["type"] == "connected":
                    event.update(ends)

    def tls_started(self) -> None:
        if not self.uses_tls:
            self.uses_tls = True
            self.report("tls-started")

    def tls_failed(self, error: BaseException, **details: object) -> None:
        if not self._tls_failed:
            self._tls_failed = True
            self.report("tls-failed", message=describe(error), code=getattr(error, "reason", None), **details)

    def sending(self, data: Callable[[object], bytes]) -> Ending:
        """Call this before a send. `data` gets the send's result, and returns the bytes that it took."""
        self._sends_under_way += 1

        def ending(result: object, error: BaseException | None) -> None:
            try:
                if error:
                    self.failed(error)
                else:
                    self._sent(data(result))
            finally:
                self._sends_under_way -= 1
                while self._early_responses and not self._sends_under_way:
                    self._report_plaintext(channel.RECEIVED, self._early_responses.pop(0))

        return ending

    def received(self, data: bytes) -> None:
        # Another thread can read the response before the sending thread has run again to report the request.
        if self._sends_under_way:
            self._early_responses.append(data)
        else:
            self._report_plaintext(channel.RECEIVED, data)

    def failed(self, error: BaseException) -> None:
        """Takes any exception from the socket. Most, such as a time-out while reading, end nothing."""
        if not self.is_connected:
            if isinstance(error, OSError) and not _is_dial_under_way(error):
                self.dial_failed(error)
        elif isinstance(error, ConnectionError):
            self.closed("broker", "reset")

    def dial_failed(self, error: BaseException) -> None:
        self.report("dial-failed", code=_dial_code(error), message=describe(error))
        self.ended = True

    def closed(self, by: str, how: str = "fin") -> None:
        self.report("close", by=by, how=how)
        self.ended = True

    def _sent(self, data: bytes) -> None:
        if self.ended:
            return
        if not self._channel:
            is_kafka = is_kafka_request(self._first_bytes + data[:BYTES_TO_DECIDE])
            if is_kafka is None:
                self._first_bytes += data
                return
            data, self._first_bytes = self._first_bytes + data, b""
            if is_kafka:
                self.announce()
        self._report_plaintext(channel.SENT, data)

    def _report_plaintext(self, kind: int, data: bytes) -> None:
        if not self._channel or self._channel.closed:
            # It is not Kafka's, or Kaftap is gone.
            self.ended = True
        elif not self.ended:
            self._channel.send_plaintext(self._number, kind, channel.now(), data)


class Dial:
    """An event loop's `create_connection` that is under way. It may try several addresses."""

    def __init__(self, host: str | None, library: str | None) -> None:
        self.host = host
        self.library = library
        self.connection: Connection | None = None
        # uvloop drops the SSLObject of a failed handshake before it tells why, which would read as a close.
        self.tls_object: object = None
        self.ended = False


dial_in_context: ContextVar[Dial | None] = ContextVar("kaftap_dial", default=None)


def current_dial() -> Dial | None:
    # A transport's callbacks keep the context in which it was made.
    dial = dial_in_context.get()
    return dial if dial and not dial.ended else None


# By the id of a socket, SSLObject or protocol. A descriptor's number would not do, since it is reused unseen.
_followed: dict[int, tuple[Connection, object]] = {}


def follow(handle: object, connection: Connection) -> None:
    """Ties the connection to this object. If the object is dropped while open, the client has closed."""
    key = id(handle)
    followed = _followed

    def dropped(_: object) -> None:
        try:
            followed.pop(key)[0].closed("client")
        except Exception:  # At the interpreter's end, modules are emptied.
            pass

    _followed[key] = (connection, ref(handle, dropped))


def unfollow(handle: object) -> None:
    _followed.pop(id(handle), None)


def connection_of(handle: object) -> Connection | None:
    entry = _followed.get(id(handle))
    return entry[0] if entry and not entry[0].ended else None


def describe(error: BaseException) -> str:
    """The exception as the last line of a traceback has it."""
    return f"{type(error).__name__}: {error}" if str(error) else type(error).__name__


def _endpoint(address: object) -> dict[str, object] | None:
    return {"host": address[0], "port": address[1]} if isinstance(address, tuple) else None


def _is_dial_under_way(error: OSError) -> bool:
    # Windows answers a repeated connect with WSAEINVAL.
    return isinstance(error, (BlockingIOError, InterruptedError)) or error.errno in (errno.ENOTCONN, 10022)


def _dial_code(error: BaseException) -> str:
    if isinstance(error, (gaierror, UnicodeError)):
        return "ENOTFOUND"
    if isinstance(error, (timeout, TimeoutError)):
        return "ETIMEDOUT"
    if isinstance(error, ConnectionRefusedError):
        return "ECONNREFUSED"
    return errno.errorcode.get(getattr(error, "errno", 0), "UNKNOWN").replace("WSA", "", 1)
