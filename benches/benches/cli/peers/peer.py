"""`peer.py decode|encode FILE`, with boto3 and the fastest JSON library that preserves precision."""

import json
import sys
from decimal import Decimal

import orjson
from boto3.dynamodb.types import TypeDeserializer, TypeSerializer

# Otherwise orjson reports the missing class as "Type is not JSON serializable: decimal.Decimal".
if not hasattr(orjson, "Fragment"):
    sys.exit(f'orjson {orjson.__version__} cannot write a Decimal exactly; run: pip install "orjson>=3.9"')

deserialize = TypeDeserializer().deserialize
serialize = TypeSerializer().serialize
# TypeSerializer rejects floats, and orjson cannot parse numbers as Decimal.
parse_plain = json.JSONDecoder(parse_float=Decimal).decode


def serialize_decimal(number):
    return orjson.Fragment(str(number))


def decode_line(line):
    item = {name: deserialize(value) for name, value in orjson.loads(line)["Item"].items()}
    return orjson.dumps(item, default=serialize_decimal, option=orjson.OPT_APPEND_NEWLINE)


def encode_line(line):
    item = {name: serialize(value) for name, value in parse_plain(line).items()}
    return orjson.dumps(item, option=orjson.OPT_APPEND_NEWLINE)


with open(sys.argv[2], encoding="utf-8") as lines:
    sys.stdout.buffer.writelines(map({"decode": decode_line, "encode": encode_line}[sys.argv[1]], lines))
