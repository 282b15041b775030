"""outlive.py BROKER SIGNAL CAPTURE: sends its parent, which is Kaftap, that signal, and goes on to send 60 MB."""

import os
import signal
import socket
import sys
import time
from pathlib import Path

from own_client import ask_on

host, port = sys.argv[1].rsplit(":", 1)
kaftap = os.getppid()
stops = sys.argv[2] == "SIGSTOP"
# As many command-line programs do. A write to a Kaftap that is gone must not end the program.
signal.signal(signal.SIGPIPE, signal.SIG_DFL)

with socket.create_connection((host, int(port))) as sock:
    ask_on(sock, "before")
    os.kill(kaftap, signal.Signals[sys.argv[2]])
    try:
        for _ in range(60):
            ask_on(sock, "meanwhile", padding=1_000_000)
    finally:
        if stops:
            os.kill(kaftap, signal.SIGCONT)
    if stops:
        while b"caught-up" not in Path(sys.argv[3]).read_bytes():
            ask_on(sock, "caught-up")
            time.sleep(0.1)
print("done")
