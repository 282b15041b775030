"""Watches TLS handshakes and the plaintext inside them.

An SSLSocket does its own I/O. An SSLObject works on buffers, for an event loop that owns the socket.
"""

from __future__ import annotations

from binascii import b2a_base64
from weakref import WeakSet

from .calls import watch_calls
from .connection import connection_of, current_dial, follow, unfollow
from .sockets import first_bytes, note_connected, received_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from socket import socket
    from ssl import SSLContext, SSLObject, SSLSocket
    from types import ModuleType

    from _typeshed import ReadableBuffer

    from .calls import Ending
    from .connection import Connection

_ENCODING_DER = 2
_WOULD_BLOCK = {"SSLWantReadError", "SSLWantWriteError"}
_BROKER_CLOSED = {"SSLEOFError", "SSLZeroReturnError"}

_contexts_with_certificate: WeakSet[SSLContext] = WeakSet()
# By descriptor, while wrap_socket() runs: it makes a new socket object, and may shake hands before it returns it.
_being_wrapped: dict[int, Connection] = {}


def watch_sockets(module: ModuleType) -> None:
    watch_calls(module.SSLContext, "wrap_socket", _on_wrap_socket)
    watch_calls(module.SSLSocket, "do_handshake", _on_socket_handshake)
    # sendall(), recv() and recv_into() call these.
    watch_calls(module.SSLSocket, "send", _on_write)
    watch_calls(module.SSLSocket, "write", _on_write)
    watch_calls(module.SSLSocket, "read", _on_read)
    watch_calls(module.SSLSocket, "unwrap", _on_unwrap)


def watch_buffers(module: ModuleType) -> None:
    watch_calls(module.SSLContext, "wrap_bio", _on_wrap_bio)
    watch_calls(module.SSLObject, "do_handshake", _on_handshake)
    watch_calls(module.SSLObject, "write", _on_write)
    watch_calls(module.SSLObject, "read", _on_read)
    watch_calls(module.SSLObject, "unwrap", _on_unwrap)


def watch_client_certificates(module: ModuleType) -> None:
    watch_calls(module.SSLContext, "load_cert_chain", _on_load_cert_chain)


def _on_load_cert_chain(context: SSLContext, *_: object, **__: object) -> Ending:
    return lambda _, error: None if error else _contexts_with_certificate.add(context)


def _on_wrap_socket(_context: SSLContext, sock: socket, *_: object, **__: object) -> Ending | None:
    connection = connection_of(sock)
    if not connection:
        return None
    note_connected(sock, connection)
    connection.tls_started()
    descriptor = sock.fileno()
    _being_wrapped[descriptor] = connection

    def ending(wrapped: object, error: BaseException | None) -> None:
        _being_wrapped.pop(descriptor, None)
        if error:
            if isinstance(error, Exception):
                connection.tls_failed(error)
        else:
            unfollow(sock)
            follow(wrapped, connection)

    return ending


def _on_wrap_bio(*_: object, **__: object) -> Ending | None:
    dial = current_dial()
    connection = dial.connection if dial else None
    if not dial or not connection:
        return None
    connection.connected(None, None)
    connection.tls_started()

    def ending(wrapped: object, error: BaseException | None) -> None:
        if error:
            connection.tls_failed(error)
        else:
            dial.tls_object = wrapped
            follow(wrapped, connection)

    return ending


def _on_socket_handshake(sock: SSLSocket, *_: object, **__: object) -> Ending | None:
    connection = _being_wrapped.pop(sock.fileno(), None)
    if connection:
        follow(sock, connection)
    return _on_handshake(sock)


def _on_handshake(tls: SSLSocket | SSLObject) -> Ending | None:
    connection = connection_of(tls)
    if not connection:
        return None
    connection.tls_started()
    return lambda _, error: _failed(tls, connection, error) if error else _established(tls, connection)


def _on_write(tls: SSLSocket | SSLObject, data: ReadableBuffer, *_: object, **__: object) -> Ending | None:
    connection = connection_of(tls)
    if not connection:
        return None
    connection.tls_started()
    sent = connection.sending(lambda count: first_bytes(data, count))

    def ending(count: object, error: BaseException | None) -> None:
        try:
            if error:
                _failed(tls, connection, error)
            else:
                # OpenSSL shakes hands by itself if the program has not.
                _established(tls, connection)
        finally:
            sent(count, error)

    return ending


def _on_read(tls: SSLSocket | SSLObject, len: int = 1024, buffer: ReadableBuffer | None = None) -> Ending | None:
    connection = connection_of(tls)
    if not connection or not len:
        return None

    def ending(result: object, error: BaseException | None) -> None:
        if error:
            _failed(tls, connection, error)
        elif result:
            connection.received(received_bytes(result, buffer))
        else:
            connection.closed("broker")

    return ending


def _on_unwrap(tls: SSLSocket | SSLObject) -> None:
    connection = connection_of(tls)
    if connection:
        connection.closed("client")


def _established(tls: SSLSocket | SSLObject, connection: Connection) -> None:
    if connection.tls_established:
        return
    connection.tls_established = True
    cipher = tls.cipher()
    connection.report("tls-established", protocol=tls.version(), cipher=cipher and cipher[0], **_details(tls))


def _failed(tls: SSLSocket | SSLObject, connection: Connection, error: BaseException) -> None:
    kind = type(error).__name__
    if kind in _WOULD_BLOCK or not isinstance(error, OSError):
        return
    broker_closed = kind in _BROKER_CLOSED
    # Under TLS 1.3, a broker's refusal of the client's certificate is an alert to the first read.
    if not connection.tls_established or (getattr(error, "reason", None) and not broker_closed):
        connection.tls_failed(error, **_details(tls, str(getattr(error, "reason", ""))))
    if broker_closed:
        connection.closed("broker")
    else:
        connection.failed(error)


def _details(tls: SSLSocket | SSLObject, reason: str = "") -> dict[str, object]:
    presented: bool | None = False
    if tls.context in _contexts_with_certificate:
        # Python does not say whether the broker asked for the certificate, but a broker that refuses it has.
        refused = "_ALERT_" in reason and ("CERTIFICATE" in reason or "UNKNOWN_CA" in reason)
        presented = refused or None
    chain = [b2a_base64(certificate, newline=False).decode() for certificate in _broker_chain(tls)]
    return {"serverName": tls.server_hostname, "chain": chain or None, "clientCertificate": presented}


def _broker_chain(tls: SSLSocket | SSLObject) -> list[bytes]:
    """Before Python 3.10 there is only the leaf, and only after a handshake that succeeded."""
    # The public get_unverified_chain() is as new as Python 3.13.
    get_chain = getattr(getattr(tls, "_sslobj", None), "get_unverified_chain", None)
    if get_chain:
        return [certificate.public_bytes(_ENCODING_DER) for certificate in get_chain() or []]
    try:
        leaf = tls.getpeercert(True)
    except (ValueError, OSError):
        return []
    return [leaf] if leaf else []
