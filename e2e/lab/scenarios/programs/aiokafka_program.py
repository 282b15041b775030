"""Does a job (see job.ts) with aiokafka."""

from __future__ import annotations

import asyncio
import contextlib
import json
import signal
import sys
from types import SimpleNamespace

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRebalanceListener, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.coordinator.assignors.range import RangePartitionAssignor
from aiokafka.coordinator.assignors.roundrobin import RoundRobinPartitionAssignor
from aiokafka.coordinator.assignors.sticky.sticky_assignor import StickyPartitionAssignor
from aiokafka.errors import KafkaError

ASSIGNORS = {
    "range": RangePartitionAssignor,
    "roundrobin": RoundRobinPartitionAssignor,
    "sticky": StickyPartitionAssignor,
}

job = SimpleNamespace(**json.load(sys.stdin))
common = {
    "bootstrap_servers": job.bootstrap,
    "request_timeout_ms": job.requestTimeoutMs,
    "metadata_max_age_ms": job.metadataMaxAgeMs,
    "retry_backoff_ms": job.retryBackoffMs,
    **({"client_id": job.clientId} if hasattr(job, "clientId") else {}),
}


def say(event: str) -> None:
    print(event, flush=True)


async def pause(stopping: asyncio.Event, milliseconds: int) -> None:
    with contextlib.suppress(asyncio.TimeoutError):
        await asyncio.wait_for(stopping.wait(), milliseconds / 1000)


async def send(producer: AIOKafkaProducer, index: int, stopping: asyncio.Event) -> None:
    if job.transactionalId:
        await producer.begin_transaction()
    record = {
        "value": b"x" * job.size,
        "key": job.key.encode() or None,
        "partition": index % job.partitions,
        "timestamp_ms": job.timestampMs or None,
    }
    await asyncio.gather(*[await producer.send(job.topic, **record) for _ in range(job.recordsPerSend)])
    say("sent")
    if job.transactionalId:
        await pause(stopping, job.holdMs)
        abort = job.endings[index % len(job.endings)] == "abort"
        await (producer.abort_transaction() if abort else producer.commit_transaction())
    say("produced")


async def produce(stopping: asyncio.Event) -> None:
    indexes = range(job.count)
    for share in [[index] for index in indexes] if job.clientPerMessage else [indexes]:
        async with AIOKafkaProducer(
            **common,
            acks=job.acks,
            enable_idempotence=job.idempotent or bool(job.transactionalId),
            transactional_id=job.transactionalId or None,
            max_request_size=2**26,
        ) as producer:
            for index in share:
                try:
                    await send(producer, index, stopping)
                except KafkaError as error:
                    say(f"error {error!r}")
                await pause(stopping, job.pauseMs)
                if stopping.is_set():
                    return


class Listener(ConsumerRebalanceListener):
    def on_partitions_revoked(self, revoked: list[TopicPartition]) -> None:
        pass

    def on_partitions_assigned(self, assigned: list[TopicPartition]) -> None:
        say("assigned")


async def consume(stopping: asyncio.Event) -> None:
    consumer = AIOKafkaConsumer(
        **common,
        group_id=job.group,
        group_instance_id=job.instanceId or None,
        partition_assignment_strategy=[ASSIGNORS[job.assignor]],
        auto_offset_reset=job.reset,
        isolation_level="read_committed" if job.readCommitted else "read_uncommitted",
        session_timeout_ms=job.sessionTimeoutMs,
        rebalance_timeout_ms=job.rebalanceTimeoutMs,
        max_poll_interval_ms=job.rebalanceTimeoutMs,
        heartbeat_interval_ms=job.heartbeatMs,
        fetch_max_wait_ms=job.maxWaitMs,
        enable_auto_commit=not job.commitPerRecord,
    )
    consumer.subscribe([job.topic], listener=Listener())
    consumed = 0
    async with consumer:
        while not stopping.is_set():
            if not await consumer.getmany(timeout_ms=200, max_records=1):
                continue
            say("consumed")
            await pause(stopping, job.handlerMs)
            if job.commitPerRecord:
                try:
                    await consumer.commit()
                except KafkaError as error:
                    say(f"error {error!r}")
            consumed += 1
            if consumed == job.count:
                return


async def create(_stopping: asyncio.Event) -> None:
    admin = AIOKafkaAdminClient(**common)
    await admin.start()
    try:
        await admin.create_topics([NewTopic(job.topic, job.partitions, 1)])
    finally:
        await admin.close()


async def main() -> None:
    stopping = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stopping.set)
    try:
        await {"produce": produce, "consume": consume, "create": create}[job.action](stopping)
    except KafkaError as error:
        say(f"error {error!r}")


asyncio.run(main())
