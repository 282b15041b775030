"""other_traffic.py BROKER CA CERTIFICATE KEY TOKEN: talks to its own servers in other protocols, and to Kafka."""

import asyncio
import socket
import ssl
import struct
import sys
import threading
import urllib.request

import uvloop
from kafka import KafkaProducer
from kafka.net.sasl.oauth import AbstractTokenProvider

broker, ca, certificate, key, token = sys.argv[1:]

HTTP = b"GET /private HTTP/1.0\r\n\r\n"
# Both start like a Kafka request.
POSTGRES = b"\0\3\0\0user\0private\0application_name\0" + b"private" * 20 + b"\0\0"
ZOOKEEPER = bytes(12) + struct.pack(">iqi", 30_000, 0, 16) + b"private".ljust(16)


def serve(context=None):
    listener = socket.create_server(("127.0.0.1", 0))

    def answer():
        while True:
            sock = listener.accept()[0]
            with context.wrap_socket(sock, server_side=True) if context else sock as peer:
                peer.recv(65536)
                peer.sendall(b"HTTP/1.0 200 OK\r\nContent-Length: 7\r\n\r\nprivate")

    threading.Thread(target=answer, daemon=True).start()
    return listener.getsockname()[1]


server_context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
server_context.load_cert_chain(certificate, key)
trust = ssl.create_default_context(cafile=ca)
trust.verify_flags &= ~ssl.VERIFY_X509_STRICT
plain_port, tls_port = serve(), serve(server_context)


def fetch():
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=trust))
    for url in (f"http://127.0.0.1:{plain_port}/private", f"https://127.0.0.1:{tls_port}/private"):
        with opener.open(url) as response:
            assert response.read() == b"private"


async def fetch_on_loop():
    for port, context in ((plain_port, None), (tls_port, trust)):
        reader, writer = await asyncio.open_connection("127.0.0.1", port, ssl=context)
        writer.write(HTTP)
        assert (await reader.readuntil(b"private")).startswith(b"HTTP")
        writer.close()


class TokenOverHttp(AbstractTokenProvider):
    """The Kafka library calls this, so its frames are on the stack of these connections."""

    def token(self):
        fetch()
        return token


fetch()
asyncio.run(fetch_on_loop())
uvloop.run(fetch_on_loop())
for start in (POSTGRES, ZOOKEEPER):
    with socket.create_connection(("127.0.0.1", plain_port)) as sock:
        sock.sendall(struct.pack(">i", len(start) + 4) + start)
        assert sock.recv(100)
KafkaProducer(
    bootstrap_servers=broker,
    client_id="the-kafka-client",
    security_protocol="SASL_PLAINTEXT",
    sasl_mechanism="OAUTHBEARER",
    sasl_oauth_token_provider=TokenOverHttp(),
).close()
print("done")
