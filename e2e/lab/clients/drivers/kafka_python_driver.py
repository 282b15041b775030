import logging

import kafka

from driver import collect, hold, job, main, records, report, timeout

logging.basicConfig(level=logging.WARNING)

try:
    from kafka.sasl.oauth import AbstractTokenProvider
except ImportError:
    try:
        from kafka.net.sasl.oauth import AbstractTokenProvider
    except ImportError:
        from kafka.oauth.abstract import AbstractTokenProvider


class GivenToken(AbstractTokenProvider):
    def token(self):
        return job["token"]["value"]

    def extensions(self):
        return job["token"]["extensions"]


def create(client_class, *topics, **own):
    # The wait for the first connection has changed its name between releases.
    for name in ("api_version_auto_timeout_ms", "bootstrap_timeout_ms"):
        if name in client_class.DEFAULT_CONFIG:
            own[name] = job["timeoutMs"]
    settings = {**own, **job["settings"]}
    if "token" in job:
        settings["sasl_oauth_token_provider"] = GivenToken()
    if "api_version" in settings:
        settings["api_version"] = tuple(settings["api_version"])
    return client_class(*topics, **settings)


def produce(action):
    producer = create(
        kafka.KafkaProducer,
        acks="all",
        retries=20,
        max_block_ms=job["timeoutMs"],
        compression_type=job.get("compression"),
    )
    for key, value in records(action):
        producer.send(action["topic"], key=key, value=value).get(timeout)
        report("produced")
    producer.close()


def consume(action):
    consumer = create(
        kafka.KafkaConsumer,
        action["topic"],
        group_id=action["group"],
        auto_offset_reset="earliest",
        fetch_max_wait_ms=200,
    )
    # Release 3 may join before it knows the topic, and then assigns itself nothing for minutes.
    if kafka.__version__.startswith("3."):
        consumer.partitions_for_topic(action["topic"])
    collect(action, lambda: [record.value for batch in consumer.poll(200).values() for record in batch])
    consumer.commit()
    consumer.close()


def metadata(action):
    consumer = create(kafka.KafkaConsumer)
    consumer.topics()
    # KafkaAdminClient would also dial the controller.
    for broker in consumer._client.cluster.brokers():
        report("broker", f"{broker.host}:{broker.port}")
    hold(action, consumer.topics)
    consumer.close()


main(produce, consume, metadata)
