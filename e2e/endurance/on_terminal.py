"""Runs a command on a pseudo-terminal, and copies what it prints to standard output.

SIGUSR1 types Ctrl+S, and SIGUSR2 closes the terminal. The first line is the command's process id.
"""

import os
import pty
import signal
import sys
from types import FrameType

child, terminal = pty.fork()
if child == 0:
    os.execvp(sys.argv[1], sys.argv[1:])


def stop_output(_number: int, _frame: FrameType | None) -> None:
    os.write(terminal, b"\x13")
    os.write(1, b"terminal stopped\n")


def hang_up(_number: int, _frame: FrameType | None) -> None:
    os.close(terminal)


signal.signal(signal.SIGUSR1, stop_output)
signal.signal(signal.SIGUSR2, hang_up)
os.write(1, f"process {child}\n".encode())
try:
    while text := os.read(terminal, 4096):
        os.write(1, text)
except OSError:
    pass
sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
