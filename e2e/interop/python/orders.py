"""An ordinary Kafka program: orders.py LIBRARY TOPIC SETTINGS...

With each SETTINGS (JSON), all at once, it produces three records and reads them back. Then it prints how each went.
"""

# gevent must patch before the other imports.
# ruff: noqa: E402
import sys

library, topic, *all_settings = sys.argv[1:]

if library == "gevent":
    from gevent import monkey

    monkey.patch_all()
    # The destructor of a producer that failed to start may raise under gevent, whenever it happens to run.
    sys.unraisablehook = lambda _: None

import asyncio
import json
import logging
import uuid
from concurrent.futures import ThreadPoolExecutor

# The libraries log ports and retries, which differ from run to run.
logging.disable()


def with_kafka_python(settings, key, values):
    from kafka import KafkaConsumer, KafkaProducer, TopicPartition

    patience = settings.pop("patience_ms")
    for name in ("api_version_auto_timeout_ms", "bootstrap_timeout_ms"):
        if name in KafkaProducer.DEFAULT_CONFIG:
            settings[name] = patience
    producer = KafkaProducer(**settings, max_block_ms=patience)
    offsets = [producer.send(topic, value, key).get(patience / 1000).offset for value in values]
    producer.close()

    consumer = KafkaConsumer(**settings, fetch_max_wait_ms=100)
    consumer.assign([TopicPartition(topic, 0)])
    consumer.seek(TopicPartition(topic, 0), offsets[0])
    read = []
    while len(read) < len(values):
        record = next(consumer)
        if record.key == key:
            read.append(record.value)
    consumer.close()
    return read


async def with_aiokafka(settings, key, values):
    from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
    from aiokafka.helpers import create_ssl_context

    del settings["patience_ms"]
    files = {name: settings.pop(f"ssl_{name}", None) for name in ("cafile", "certfile", "keyfile")}
    if files["cafile"]:
        settings["ssl_context"] = create_ssl_context(**files)
    producer = AIOKafkaProducer(**settings)
    try:
        await producer.start()
        offsets = [(await producer.send_and_wait(topic, value, key)).offset for value in values]
    finally:
        await producer.stop()

    read = []
    async with AIOKafkaConsumer(**settings, fetch_max_wait_ms=100) as consumer:
        consumer.assign([TopicPartition(topic, 0)])
        consumer.seek(TopicPartition(topic, 0), offsets[0])
        while len(read) < len(values):
            record = await consumer.getone()
            if record.key == key:
                read.append(record.value)
    return read


def exchange(settings):
    # The last is larger than a TLS record, and than what one send takes.
    job = (json.loads(settings), uuid.uuid4().bytes, [b"first", b"second", b"x" * 900_000])
    try:
        if library == "aiokafka":
            read = asyncio.run(with_aiokafka(*job))
        elif library == "uvloop":
            import uvloop

            read = uvloop.run(with_aiokafka(*job))
        else:
            read = with_kafka_python(*job)
    except Exception as error:
        return f"failed: {type(error).__name__}"
    return f"read {[len(value) for value in read]}"


__import__("aiokafka" if library in ("aiokafka", "uvloop") else "kafka")
with ThreadPoolExecutor(len(all_settings)) as pool:
    outcomes = list(pool.map(exchange, all_settings))
print(*outcomes, sep="\n")
sys.exit(3 if any(outcome.startswith("failed") for outcome in outcomes) else 0)
