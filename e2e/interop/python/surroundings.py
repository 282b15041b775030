"""surroundings.py CLOSED_PORT: prints what a program can see of its interpreter, and ends with a traceback."""

import sys

print(sorted({"socket", "ssl", "json", "threading", "asyncio", "typing"} & set(sys.modules)))
print(sys.path)
print(getattr(sys.modules.get("sitecustomize"), "OWNER", "no sitecustomize"))

signal = __import__("signal")
print([signal.getsignal(number) for number in sorted(signal.valid_signals())])

os = __import__("os")
# This warns if the process has a second thread.
if os.fork() == 0:
    os._exit(7)
print(os.waitstatus_to_exitcode(os.wait()[1]))

socket = __import__("socket")
print(type(socket.__loader__).__name__, type(socket.__spec__.loader).__name__)
socket.create_connection(("127.0.0.1", int(sys.argv[1])))
