"""For each file of settings, prints "ok" if librdkafka starts and reaches the cluster with it, or else why not."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from confluent_kafka import KafkaException, Producer

PATIENCE_SECONDS = 30


def verdict(path: str) -> str:
    lines = [line.partition("=") for line in Path(path).read_text().splitlines()]
    errors: list[object] = []
    settings = {key: value for key, _, value in lines}
    try:
        producer = Producer({**settings, "error_cb": errors.append, "log_level": 0})
    except KafkaException as error:
        return str(error)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not errors and time.monotonic() < deadline:
        if reaches_cluster(producer):
            return "ok"
        producer.poll(0)
    return str(errors[0]) if errors else "no answer"


def reaches_cluster(producer: Producer) -> bool:
    try:
        producer.list_topics(timeout=1)
    except KafkaException:
        return False
    return True


with ThreadPoolExecutor(8) as pool:
    for result in pool.map(verdict, sys.argv[1:]):
        print("verdict", result.replace("\n", " "))
