"""Usage: rdkafka_orders.py TOPIC SETTINGS... Produces and consumes with each, and prints the first failure."""

import asyncio
import json
import sys

import confluent_kafka
from confluent_kafka import Consumer, KafkaError, Producer, TopicPartition
from confluent_kafka.admin import AdminClient


class Orders(Producer):
    def __init__(self, settings: dict[str, object]) -> None:
        super().__init__(settings)
        self.purpose = "orders"


async def produce_later(settings: dict[str, object], topic: str) -> None:
    from confluent_kafka.aio import AIOProducer

    producer = AIOProducer(settings)
    delivery = await producer.produce(topic, b"later")
    await producer.flush()
    print("delivered", (await delivery).value())
    await producer.close()


def exchange(settings: dict[str, object], topic: str) -> bool:
    errors: list[KafkaError] = []
    reports: list[confluent_kafka.Message] = []
    given = {**settings, "error_cb": errors.append, "log_level": 0}
    before = dict(given)
    producer = Orders(given)
    print("settings unchanged:", given == before, Producer)
    producer.produce(topic, b"order", partition=0, on_delivery=lambda _, message: reports.append(message))
    while not errors and not reports:
        producer.poll(0.05)
    if errors:
        print("failed:", errors[0].name())
        print(errors[0].str(), file=sys.stderr)
        return False
    consumer = Consumer(settings, **{"group.id": topic})
    consumer.assign([TopicPartition(topic, 0, reports[0].offset())])
    print("read", consumer.poll(60).value())
    consumer.close()
    admin = AdminClient(settings)
    print("brokers", len(admin.list_topics(topic, timeout=60).brokers))
    if confluent_kafka.libversion()[1] >= 0x020D0000:
        asyncio.run(produce_later(settings, topic))
    return True


results = [exchange(json.loads(each), sys.argv[1]) for each in sys.argv[2:]]
sys.exit(0 if all(results) else 3)
