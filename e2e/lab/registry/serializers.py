"""Produces one record in each format with confluent-kafka's serializers. Each record's header `case` names it."""

import datetime
import decimal
import importlib
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import grpc_tools
from confluent_kafka import Producer
from confluent_kafka.schema_registry import (
    Schema,
    SchemaReference,
    SchemaRegistryClient,
    header_schema_id_serializer,
    record_subject_name_strategy,
)
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf.json_format import ParseDict
from grpc_tools import protoc

HERE = Path(__file__).parent
BY_RECORD = {"subject.name.strategy": record_subject_name_strategy}
IN_HEADER = {**BY_RECORD, "schema.id.serializer": header_schema_id_serializer, "auto.register.schemas": False}
INVOICE = {
    "id": 9007199254740993,
    "customer": "Zoë",
    "total": {"currency": "EUR", "amount": decimal.Decimal("-12345678901234567890.05")},
    "due": datetime.date(1969, 12, 31),
    "at": datetime.time(13, 14, 15, 16000),
    "sent": datetime.datetime(2026, 1, 2, 3, 4, 5, 678901, datetime.timezone.utc),
    "weights": [0.1, 2.5],
    "notes": {"a": None, "b": True, "c": 0.25},
    "tag": b"\xca\xfe",
    "next": None,
}


def shop_messages() -> Any:
    with tempfile.TemporaryDirectory() as built:
        includes = Path(grpc_tools.__file__).parent / "_proto"
        protoc.main(["", f"-I{HERE}", f"-I{includes}", f"--python_out={built}", "shop.proto", "money.proto"])
        sys.path.insert(0, built)
        return importlib.import_module("shop_pb2")


def main(bootstrap: str, topic: str, url: str, login: str, order_json: str) -> None:
    registry = SchemaRegistryClient({"url": url, "basic.auth.user.info": login})
    # This registry gives a GUID only on a lookup, which a client skips for a schema that it registered.
    looking_up = SchemaRegistryClient({"url": url, "basic.auth.user.info": login})
    producer = Producer({"bootstrap.servers": bootstrap, "compression.type": "lz4", "linger.ms": 1000})
    shop = shop_messages()
    order = ParseDict(json.loads(order_json), shop.Order())
    short_key = AvroSerializer(registry, '"string"', conf=BY_RECORD)

    def send(case: str, serializer: Any, value: Any) -> bytes:
        headers: list[tuple[str, Any]] = [("case", case)]
        written: bytes = serializer(value, SerializationContext(topic, MessageField.VALUE, headers))
        # Five bytes of prefix and three of Avro look like a long.
        key = short_key("k1", SerializationContext(topic, MessageField.KEY))
        producer.produce(topic, written, key, partition=0, headers=headers)
        return written

    def with_reference(kind: str, name: str, subject: str, text: str, referred: str) -> Schema:
        registry.register_schema(subject, Schema((HERE / referred).read_text(), kind))
        return Schema((HERE / text).read_text(), kind, [SchemaReference(name, subject, 1)])

    invoice = with_reference("AVRO", "billing.common.Money", "money", "invoice.avsc", "money.avsc")
    avro = send("avro", AvroSerializer(registry, invoice, conf=BY_RECORD), INVOICE)
    send("avro-header", AvroSerializer(looking_up, invoice, conf=IN_HEADER), INVOICE)
    protobuf = send("protobuf", ProtobufSerializer(shop.Order, registry, BY_RECORD), order)
    send("protobuf-first", ProtobufSerializer(shop.Basket, registry, BY_RECORD), shop.Basket(items=["tea"]))
    line = shop.Order.Line(sku="tea", change=-3)
    send("protobuf-nested", ProtobufSerializer(shop.Order.Line, registry, BY_RECORD), line)
    send("protobuf-header", ProtobufSerializer(shop.Order.Line, looking_up, IN_HEADER), line)
    event = '{"title": "Event", "type": "object", "properties": {"id": {"type": "integer"}}}'
    send("json", JSONSerializer(event, registry, conf=BY_RECORD), {"id": 9007199254740993})

    # The serializer registers a descriptor, where Confluent's registry answers with .proto text.
    as_text = with_reference("PROTOBUF", "money.proto", "money-text", "shop.proto", "money.proto")
    text_id = registry.register_schema("shop-text", as_text).to_bytes(4, "big")
    send("protobuf-text", lambda *_: b"\0" + text_id + protobuf[5:], None)
    send("bare-avro", lambda *_: avro[5:], None)
    send("bare-protobuf", lambda *_: order.SerializeToString(), None)
    send("timestamp", lambda *_: (1790000000000).to_bytes(8, "big"), None)
    if producer.flush(20) > 0:
        sys.exit("Some records were not delivered")


main(*sys.argv[1:])
