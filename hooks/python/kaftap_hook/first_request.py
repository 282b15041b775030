"""Tells a Kafka connection from any other by the header of its first request."""

from __future__ import annotations

from struct import Struct

# Size, API key, API version, correlation id, and the length of the client id.
_HEADER = Struct(">ihhih")
_MAX_REQUEST = 100 * 1024 * 1024
_MAX_CLIENT_ID = 1024
# Metadata, SaslHandshake and ApiVersions
_USUAL_FIRST_APIS = {3, 17, 18}

BYTES_TO_DECIDE = _HEADER.size + _MAX_CLIENT_ID


def is_kafka_request(start: bytes) -> bool | None:
    """None means that more bytes are needed."""
    if len(start) < _HEADER.size:
        return None
    size, api_key, version, _, id_length = _HEADER.unpack_from(start)
    if not (0 <= api_key < 128 and 0 <= version < 32 and -1 <= id_length <= _MAX_CLIENT_ID):
        return False
    if not _HEADER.size - 4 + max(id_length, 0) <= size <= _MAX_REQUEST:
        return False
    # ZooKeeper's first message reads as a Produce request with an empty client id.
    if id_length <= 0:
        return api_key in _USUAL_FIRST_APIS
    client_id = start[_HEADER.size : _HEADER.size + id_length]
    # PostgreSQL's reads as a Metadata request, but has zero bytes where the client id would be.
    if any(byte < 0x20 for byte in client_id):
        return False
    return True if len(client_id) == id_length else None
