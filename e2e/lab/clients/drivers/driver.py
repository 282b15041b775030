"""What the Python drivers share. The protocol is described at DriverInput in ../job.ts."""

import json
import os
import sys
import time

job = json.load(sys.stdin)
timeout = job["timeoutMs"] / 1000


def report(*words):
    print(" ".join(map(str, words)).replace("\n", " "), flush=True)


def records(action):
    """Yields each key and value to produce, pausing where the action says."""
    for index in range(action["count"]):
        if index == action.get("pauseAfter"):
            report("paused")
            while not os.path.exists(job["resumeFile"]):
                time.sleep(0.05)
        yield f"key-{index}".encode(), f"record-{index}-{'x' * 100}".encode()


def collect(action, poll):
    """Calls poll, which returns a list of values, until the action has all that it wants."""
    seen = set()
    deadline = time.monotonic() + timeout
    while len(seen) < action["count"]:
        if time.monotonic() > deadline:
            raise TimeoutError(f"Read {len(seen)} of {action['count']} records")
        for value in poll():
            seen.add(value)
            report("consumed", value.decode())


def hold(action, ask):
    end = time.monotonic() + action.get("durationMs", 0) / 1000
    while time.monotonic() < end:
        time.sleep(0.5)
        ask()


def main(produce, consume, metadata):
    try:
        for action in job["actions"]:
            {"produce": produce, "consume": consume}.get(action["kind"], metadata)(action)
    except Exception as error:
        name = type(error).__name__
        report("error", error if str(error).startswith(name) else f"{name}: {error}")
        # A failed client's destructor may go on retrying.
        os._exit(1)
