"""Run by pytest. Asks the broker at $BROKER from each kind of child process."""

import multiprocessing
import os
import socket
import subprocess
import sys

import pytest

from own_client import ask_on, ask_versions

BROKER = os.environ["BROKER"]


def test_subprocess():
    code = f"from own_client import ask_versions; ask_versions({BROKER!r}, 'subprocess')"
    subprocess.run([sys.executable, "-c", code], cwd=os.path.dirname(__file__), check=True)


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_multiprocessing(method):
    host, port = BROKER.rsplit(":", 1)
    with socket.create_connection((host, int(port))) as sock:
        ask_on(sock, "parent")
        child = multiprocessing.get_context(method).Process(target=ask_versions, args=(BROKER, method))
        child.start()
        child.join()
        assert child.exitcode == 0
        ask_on(sock, "parent")


def test_daemon_that_closes_every_descriptor():
    code = f"import os, own_client; os.closerange(3, 256); own_client.ask_versions({BROKER!r}, 'daemon')"
    subprocess.run([sys.executable, "-c", code], cwd=os.path.dirname(__file__), check=True)
