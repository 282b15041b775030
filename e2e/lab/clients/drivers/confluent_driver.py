import sys
import time

from confluent_kafka import Consumer, KafkaError, KafkaException, Producer

from driver import collect, hold, job, main, records, report, timeout

errors = []


def on_error(error):
    print(error, file=sys.stderr)
    if error.code() != KafkaError._ALL_BROKERS_DOWN:
        errors.append(error)


def raise_refusal():
    """librdkafka retries a refused login for ever and tells only error_cb."""
    for error in errors:
        if error.code() in (KafkaError._AUTHENTICATION, KafkaError._SSL):
            raise KafkaException(error)


def create(client_class, own):
    settings = {"error_cb": on_error, **own, **job["settings"]}
    if "token" in job:
        token = job["token"]
        settings["oauth_cb"] = lambda _: (token["value"], time.time() + 3600, "", token["extensions"])
    return client_class(settings)


def produce(action):
    own = {"message.timeout.ms": job["timeoutMs"], "compression.type": job.get("compression", "none")}
    producer = create(Producer, own)
    outcome = []
    for key, value in records(action):
        outcome.clear()
        producer.produce(action["topic"], value, key, on_delivery=lambda error, _: outcome.append(error))
        while not outcome:
            producer.poll(0.1)
            raise_refusal()
        if outcome[0]:
            raise KafkaException(outcome[0])
        report("produced")


def consume(action):
    own = {"group.id": action["group"], "auto.offset.reset": "earliest", "fetch.wait.max.ms": 200}
    consumer = create(Consumer, own)
    consumer.subscribe([action["topic"]])

    def poll():
        message = consumer.poll(0.1)
        raise_refusal()
        if message is not None and message.error():
            raise KafkaException(message.error())
        return [] if message is None else [message.value()]

    collect(action, poll)
    consumer.close()


def metadata(action):
    producer = create(Producer, {})

    def ask():
        deadline = time.monotonic() + timeout
        while True:
            producer.poll(0)
            raise_refusal()
            try:
                return producer.list_topics(timeout=1)
            except KafkaException as error:
                if time.monotonic() > deadline:
                    if errors:
                        raise KafkaException(errors[0]) from error
                    raise

    for broker in ask().brokers.values():
        report("broker", f"{broker.host}:{broker.port}")
    hold(action, ask)


main(produce, consume, metadata)
