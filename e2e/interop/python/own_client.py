"""A client that uses no Kafka library, and writes the size of a request apart from the rest."""

import socket
import struct

API_VERSIONS = 18


def ask_versions(address, client_id):
    host, port = address.rsplit(":", 1)
    with socket.create_connection((host, int(port))) as sock:
        ask_on(sock, client_id)


def ask_on(sock, client_id, padding=0):
    name = client_id.encode()
    header = struct.pack(">hhih", API_VERSIONS, 3, 1, len(name)) + name + b"\0"
    # The software's name and version, then a tagged field that the broker does not know and skips.
    request = header + b"\x04own\x021" + b"\1\x63" + varint(padding) + bytes(padding)
    sock.sendall(struct.pack(">i", len(request)))
    sock.sendall(request)
    with sock.makefile("rb") as responses:
        response = responses.read(int.from_bytes(responses.read(4), "big"))
    assert response[:6] == b"\0\0\0\1\0\0", response


def varint(number):
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number // 128)
