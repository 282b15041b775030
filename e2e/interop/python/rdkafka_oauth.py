"""Usage: rdkafka_oauth.py HABIT BOOTSTRAP TOPIC TOKEN. A producer, a consumer and an admin client with an oauth_cb."""

import sys
import time

from confluent_kafka import Consumer, KafkaException, Producer
from confluent_kafka.admin import AdminClient

habit, bootstrap, topic, token = sys.argv[1:]


def fetch_token(_config: str) -> tuple[str, float]:
    if habit == "raises":
        raise PermissionError(f"the provider refused {token}")
    return token, {"duration": 3600.0, "milliseconds": time.time() * 1000}.get(habit, time.time() + 3600)


settings = {
    "bootstrap.servers": bootstrap,
    "security.protocol": "SASL_PLAINTEXT",
    "sasl.mechanism": "OAUTHBEARER",
    "oauth_cb": fetch_token,
    "log_level": 0,
}
producer, consumer, admin = Producer(settings), Consumer({**settings, "group.id": topic}), AdminClient(settings)
unused = Producer({**settings, "client.id": "unused"})
producer.produce(topic, b"order")
consumer.subscribe([topic])
described = admin.list_consumer_groups()
for _ in range(40):
    for client in () if habit == "sleeps" else (producer, consumer, admin):
        try:
            client.poll(0)
        except (PermissionError, KafkaException, SystemError) as error:
            print(type(error).__name__)
    time.sleep(0.1)
