import json
import math
import subprocess
import sys

from driver import job, main, records, report, timeout


class KcatError(Exception):
    pass


def kcat(*arguments, text=b"", limit=timeout + 5):
    command = ["kcat", "-m", str(math.ceil(timeout))]
    for name, value in job["settings"].items():
        command += ["-X", f"{name}={value if isinstance(value, str) else json.dumps(value)}"]
    done = subprocess.run([*command, *arguments], input=text, capture_output=True, timeout=limit)
    log = done.stderr.decode()
    sys.stderr.write(log)
    if done.returncode != 0:
        lines = log.splitlines()
        raise KcatError(next((line for line in lines if "|FAIL|" in line), lines[-1]))
    return done.stdout.decode()


def produce(action):
    if "pauseAfter" in action:
        raise KcatError("kcat reads all its input before it sends, so it cannot pause")
    text = b"".join(key + b":" + value + b"\n" for key, value in records(action))
    options = ["-z", job.get("compression", "none"), "-X", f"message.timeout.ms={job['timeoutMs']}"]
    kcat("-P", "-t", action["topic"], "-K", ":", *options, text=text)
    for _ in range(action["count"]):
        report("produced")


def consume(action):
    options = ["-c", str(action["count"]), "-X", "auto.offset.reset=earliest"]
    if action.get("outlastOutage"):
        options.append("-E")
    for value in kcat(*options, "-G", action["group"], action["topic"]).splitlines():
        report("consumed", value)


def metadata(action):
    if action["kind"] == "hold":
        # Fetches keep the connection busy: kcat has no loop that asks for metadata.
        try:
            kcat("-C", "-t", "__consumer_offsets", "-o", "end", "-f", "", limit=action["durationMs"] / 1000)
        except subprocess.TimeoutExpired as expired:
            sys.stderr.write((expired.stderr or b"").decode())
    else:
        for broker in json.loads(kcat("-L", "-J"))["brokers"]:
            report("broker", broker["name"])


main(produce, consume, metadata)
