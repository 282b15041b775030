"""See record-exchange.ts."""

import sys

from confluent_kafka import Consumer, Producer

bootstrap, topic, codecs, fetch_bytes = sys.argv[1:]
lines = [line.split(",") for line in sys.stdin.read().splitlines()]


def from_hex(text):
    return None if text == "null" else bytes.fromhex(text)


for codec in codecs.split(","):
    producer = Producer({"bootstrap.servers": bootstrap, "compression.type": codec, "linger.ms": 10000})
    # With the leader known first, all records go into one batch.
    producer.list_topics(topic)
    for time, key, value, *rest in lines:
        headers = list(zip(rest[::2], map(from_hex, rest[1::2])))
        producer.produce(topic, from_hex(value), from_hex(key), 0, timestamp=int(time), headers=headers)
    producer.flush()

consumer = Consumer(
    {
        "bootstrap.servers": bootstrap,
        "group.id": topic,
        "auto.offset.reset": "earliest",
        "max.partition.fetch.bytes": fetch_bytes,
        "fetch.wait.max.ms": 50,
    }
)
consumer.subscribe([topic])
left = len(lines) * len(codecs.split(","))
while left > 0:
    left -= sum(not message.error() for message in consumer.consume(100, 0.1))
consumer.close()
