"""The link to Kaftap: a loopback socket on which both ends prove a token.

A message is a 32-bit length, a kind and a payload. The thread that makes a message also writes it, without
blocking. What the socket does not take waits in a bounded queue, and only then is there a thread of ours: a
permanent one would make `os.fork()` warn.
"""

from __future__ import annotations

import _socket
import atexit
import os
import sys

# These are bound before gevent can replace them.
from _thread import RLock, start_new_thread
from time import monotonic, sleep, time

from .process import process_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import NoReturn

EVENT, SENT, RECEIVED = 1, 2, 3

_MIB = 1024 * 1024
_MAX_PLAINTEXT = _MIB
_MAX_QUEUE = 32 * _MIB
# Plaintext is dropped before events are.
_MAX_QUEUE_FOR_PLAINTEXT = 28 * _MIB
# What Python needs to hold a message, beside its bytes.
_MESSAGE_OVERHEAD = 48
_RETRY_SECONDS = 0.005
_EXIT_SECONDS = 1.0
_ANSWER_SECONDS = 10.0
# The program may have restored SIGPIPE's default action, which would end it when Kaftap is gone.
_SEND_FLAGS: int = getattr(_socket, "MSG_NOSIGNAL", 0)
_DARWIN_SO_NOSIGPIPE = 0x1022


def now() -> float:
    return time() * 1000


def _message(kind: int, payload: bytes) -> bytes:
    return (len(payload) + 1).to_bytes(4, "big") + bytes([kind]) + payload


def _hello(token: str, name: str) -> bytes:
    """Written by hand, because every process sends it and `json` is slow to import."""
    escapes = {code: f"\\u{code:04x}" for code in (*range(32), *b'"\\')}
    version = ".".join(map(str, sys.version_info[:3]))
    texts = {"type": "hello", "token": token, "runtime": "python", "version": version, "name": name}
    members = "".join(f'"{key}":"{text.translate(escapes)}",' for key, text in texts.items())
    return _message(EVENT, f'{{{members}"pid":{os.getpid()}}}'.encode(errors="replace"))


class Channel:
    def __init__(self, port: int, hook_token: str, kaftap_token: str, name: str) -> None:
        self.closed = False
        self._kaftap_token = kaftap_token
        self._welcomed = False
        self._announced = False
        self._connections = 0
        self._requests = 0
        self._answers: dict[object, Mapping[str, object]] = {}
        self._stalled = False
        # Reentrant, because a destructor or signal handler may close a socket in the middle of our work.
        self._lock = RLock()
        self._writing = False
        self._retrying = False
        self._incoming = b""
        self._unwritten = memoryview(_hello(hook_token, name))
        self._queue: list[bytes] = []
        self._queued_bytes = 0
        # For each connection, the bytes that were dropped and not yet reported, by kind.
        self._gaps: dict[int, dict[int, int]] = {}

        self._socket = _socket.socket(_socket.AF_INET, _socket.SOCK_STREAM)
        self._socket.setblocking(False)
        self._socket.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
        if sys.platform == "darwin":
            self._socket.setsockopt(_socket.SOL_SOCKET, _DARWIN_SO_NOSIGPIPE, 1)
        # As bytes, the host needs no import of the IDNA codec.
        self._socket.connect_ex((b"127.0.0.1", port))
        self._address = self._socket.getsockname()
        self._write()

    def next_connection_number(self) -> int:
        with self._lock:
            self._connections += 1
            return self._connections

    def send_event(self, connection: int, event: Mapping[str, object]) -> None:
        if self.closed or self._queued_bytes > _MAX_QUEUE:
            return
        with self._lock:
            self._queue_gap(connection)
            self._queue_event({**event, "connection": connection})
            self._write_or_retry()

    def send(self, event: Mapping[str, object]) -> None:
        """For an event that is about no connection."""
        if self.closed or self._queued_bytes > _MAX_QUEUE:
            return
        with self._lock:
            self._queue_event(event)
            self._write_or_retry()

    def ask(self, request: Mapping[str, object]) -> Mapping[str, object] | None:
        """Waits for Kaftap's answer. A Kaftap that once let the time pass is not waited for again."""
        if self.closed or self._stalled:
            return None
        with self._lock:
            self._requests += 1
            number = self._requests
            self._queue_event({**request, "request": number})
        deadline = monotonic() + _ANSWER_SECONDS
        while not self.closed and monotonic() < deadline:
            with self._lock:
                self._write()
                try:
                    while not self.closed and number not in self._answers:
                        self._handle(self._read_event())
                except BlockingIOError:
                    pass
                except Exception as error:
                    if not self._is_still_connecting(error):
                        self.close()
                if number in self._answers:
                    return self._answers.pop(number)
            sleep(_RETRY_SECONDS)
        self._stalled = True
        return None

    def send_plaintext(self, connection: int, kind: int, at: float, data: bytes) -> None:
        if self.closed:
            return
        from struct import pack

        with self._lock:
            for start in range(0, len(data), _MAX_PLAINTEXT):
                part = data[start : start + _MAX_PLAINTEXT]
                if connection in self._gaps or self._queued_bytes + len(part) > _MAX_QUEUE_FOR_PLAINTEXT:
                    self._gaps.setdefault(connection, {SENT: 0, RECEIVED: 0})[kind] += len(part)
                else:
                    self._queue_message(_message(kind, pack(">Id", connection, at) + part))
            self._write_or_retry()

    def has_its_socket(self) -> bool:
        """A program that becomes a daemon closes every descriptor, and may reuse ours for a socket of its own."""
        try:
            return bool(self._socket.getsockname() == self._address)
        except OSError:
            return False

    def finish(self) -> None:
        """Gives Kaftap a short time to take what is left, then closes."""
        deadline = monotonic() + _EXIT_SECONDS
        try:
            while self._has_backlog() and monotonic() < deadline:
                with self._lock:
                    self._write()
                sleep(_RETRY_SECONDS)
        finally:
            with self._lock:
                self.close()

    def close(self) -> None:
        """Takes no lock: in a forked child, the thread that held it is gone."""
        self.closed = True
        self._queue = []
        self._gaps = {}
        self._unwritten = memoryview(b"")
        if self.has_its_socket():
            self._socket.close()
        else:
            self._socket.detach()

    def _queue_message(self, message: bytes) -> None:
        self._queue.append(message)
        self._queued_bytes += len(message) + _MESSAGE_OVERHEAD

    def _queue_event(self, event: Mapping[str, object]) -> None:
        from json import dumps

        self._queue_message(_message(EVENT, dumps(event).encode()))

    def _queue_gap(self, connection: int) -> None:
        dropped = self._gaps.pop(connection, None)
        if dropped:
            sizes = {"clientBytes": dropped[SENT], "brokerBytes": dropped[RECEIVED]}
            self._queue_event({"type": "gap", "connection": connection, "time": now(), **sizes})

    def _has_backlog(self) -> bool:
        return not self.closed and bool(self._unwritten or self._queue or self._gaps)

    def _write_or_retry(self) -> None:
        self._write()
        if self._has_backlog() and not self._retrying:
            start_new_thread(self._retry, ())
            self._retrying = True

    def _retry(self) -> None:
        while True:
            sleep(_RETRY_SECONDS)
            with self._lock:
                self._write()
                if not self._has_backlog():
                    self._retrying = False
                    return

    def _write(self) -> None:
        """Writes as much as the socket takes. The caller holds the lock."""
        if self._writing or self.closed:
            return
        self._writing = True
        try:
            if not self.has_its_socket():
                raise ConnectionAbortedError
            while self._unwritten or self._take_from_queue():
                self._unwritten = self._unwritten[self._socket.send(self._unwritten, _SEND_FLAGS) :]
        except BlockingIOError:
            pass
        except Exception as error:
            if not self._is_still_connecting(error):
                self.close()
        except BaseException:
            # After a KeyboardInterrupt, it is unknown how much was written.
            self.close()
            raise
        finally:
            self._writing = False

    def _is_still_connecting(self, error: Exception) -> bool:
        """macOS and Windows say so with ENOTCONN."""
        from errno import ENOTCONN

        return (
            isinstance(error, OSError)
            and error.errno == ENOTCONN
            and not self._socket.getsockopt(_socket.SOL_SOCKET, _socket.SO_ERROR)
        )

    def _take_from_queue(self) -> bool:
        if self._queued_bytes < _MAX_QUEUE_FOR_PLAINTEXT // 2:
            for connection in list(self._gaps):
                self._queue_gap(connection)
        if not self._queue:
            return False
        if not self._announced:
            # If the process ends before Kaftap's welcome, this shows that traffic is missing.
            self._announced = True
            self._unwritten = memoryview(_message(EVENT, b'{"type":"queued"}'))
            return True
        while not self._welcomed:
            self._handle(self._read_event())
        # Small messages are written together.
        count = size = 0
        while count < len(self._queue) and size < _MIB // 4:
            size += len(self._queue[count])
            count += 1
        self._unwritten = memoryview(b"".join(self._queue[:count]))
        del self._queue[:count]
        self._queued_bytes -= size + count * _MESSAGE_OVERHEAD
        return True

    def _read_event(self) -> Mapping[str, object]:
        """Kaftap's next message. Raises BlockingIOError until all of it has come."""
        from json import loads

        while True:
            end = 4 + int.from_bytes(self._incoming[:4], "big")
            if len(self._incoming) >= end:
                message, self._incoming = self._incoming[:end], self._incoming[end:]
                return dict(loads(message[5:]))
            data = self._socket.recv(65536)
            if not data or end > _MIB:
                raise ConnectionAbortedError
            self._incoming += data

    def _handle(self, event: Mapping[str, object]) -> None:
        if not self._welcomed:
            if event["type"] != "welcome" or event["token"] != self._kaftap_token:
                raise ConnectionAbortedError
            self._welcomed = True
        else:
            self._answers[event.get("request")] = event


_contact: tuple[int, str, str, str]
_channel: Channel | None = None


def start(path: str) -> None:
    """Connects to the Kaftap that the file names. Raises if there is no such file."""
    global _contact
    with open(path, "rb") as file:
        port, hook_token, kaftap_token = file.read(1024).decode().split()
    # The name is taken once, for forked children too: the program may change `sys.argv`.
    _contact = (int(port), hook_token, kaftap_token, process_name())
    current()

    atexit.register(_finish)
    # The workers of multiprocessing end with os._exit(), which skips atexit.
    exit_now = os._exit

    def _exit(status: int) -> NoReturn:
        try:
            _finish()
        finally:
            exit_now(status)

    vars(os)["_exit"] = _exit
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_abandon)


def current() -> Channel:
    """This process's channel. A forked child or a daemon opens its own when it first has something to report."""
    global _channel
    if _channel and not _channel.closed and not _channel.has_its_socket():
        _abandon()
    if _channel is None:
        _channel = Channel(*_contact)
    return _channel


def _abandon() -> None:
    global _channel
    if _channel:
        _channel.close()
    _channel = None


def _finish() -> None:
    if _channel:
        _channel.finish()
