"""The protobuf messages of a ProgramDesc: the fields that we read, by their wire numbers."""

from functools import cache
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import DecodeError

from paddleops.converter.base.errors import Error

_Field = descriptor_pb2.FieldDescriptorProto

# Each field is number: (name, type). A type in a list is repeated. Enums are read as int32.
_MESSAGES: dict[str, dict[int, tuple[str, str | list[str]]]] = {
    "Program": {
        1: ("blocks", ["Block"]),
        4: ("version", "Version"),
        5: ("op_versions", "OpVersions"),
    },
    "OpVersions": {1: ("pairs", ["OpVersion"])},
    "OpVersion": {1: ("type", "bytes"), 2: ("version", "Version")},
    "Version": {1: ("number", "int64")},
    "Block": {
        1: ("index", "int32"),
        2: ("parent", "int32"),
        3: ("vars", ["Variable"]),
        4: ("ops", ["Op"]),
    },
    "Variable": {1: ("name", "bytes"), 2: ("type", "Type"), 3: ("persistable", "bool")},
    "Type": {1: ("kind", "int32"), 2: ("selected_rows", "Tensor"), 3: ("dense", "Dense")},
    "Dense": {1: ("tensor", "Tensor"), 2: ("lod_level", "int32")},
    "Tensor": {1: ("dtype", "int32"), 2: ("dims", ["int64"])},
    "Op": {
        1: ("inputs", ["Slot"]),
        2: ("outputs", ["Slot"]),
        3: ("type", "bytes"),
        4: ("attrs", ["Attribute"]),
    },
    "Slot": {1: ("name", "bytes"), 2: ("variables", ["bytes"])},
    "Attribute": {
        1: ("name", "bytes"),
        2: ("kind", "int32"),
        3: ("int", "int32"),
        4: ("float", "float"),
        5: ("text", "bytes"),
        6: ("ints", ["int32"]),
        7: ("floats", ["float"]),
        8: ("texts", ["bytes"]),
        10: ("bool", "bool"),
        11: ("bools", ["bool"]),
        12: ("block", "int32"),
        13: ("long", "int64"),
        14: ("blocks", ["int32"]),
        15: ("longs", ["int64"]),
        16: ("doubles", ["double"]),
        17: ("variable", "bytes"),
        18: ("variables", ["bytes"]),
        19: ("double", "double"),
        20: ("scalar", "Scalar"),
        21: ("scalars", ["Scalar"]),
    },
    "Scalar": {
        1: ("kind", "int32"),
        2: ("bool", "bool"),
        3: ("long", "int64"),
        4: ("double", "double"),
        5: ("complex", "Complex"),
    },
    "Complex": {1: ("real", "double"), 2: ("imag", "double")},
}


def parse(message: str, content: bytes) -> Any:
    descriptor = _pool().FindMessageTypeByName(f"paddleops.{message}")
    try:
        return message_factory.GetMessageClass(descriptor).FromString(content)
    except DecodeError as error:
        raise Error("it is damaged or cut short") from error


@cache
def _pool() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="paddleops.proto", package="paddleops")
    for message_name, fields in _MESSAGES.items():
        message = file.message_type.add(name=message_name)
        for number, (name, declared) in fields.items():
            label = _Field.LABEL_REPEATED if isinstance(declared, list) else _Field.LABEL_OPTIONAL
            field = message.field.add(name=name, number=number, label=label)
            type_name = declared[0] if isinstance(declared, list) else declared
            if type_name in _MESSAGES:
                field.type, field.type_name = _Field.TYPE_MESSAGE, f".paddleops.{type_name}"
            else:
                field.type = getattr(_Field, f"TYPE_{type_name.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return pool
