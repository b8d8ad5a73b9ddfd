"""As much of ONNX's format as it takes to rewire a graph. The onnx package is large and slow to import."""

from collections.abc import Sequence
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

_INTEGER_ATTRIBUTE, _INTEGERS_ATTRIBUTE = 2, 7
_Field = descriptor_pb2.FieldDescriptorProto
_TEXT, _WHOLE = _Field.TYPE_STRING, _Field.TYPE_INT64
# Each field with its number. Protobuf carries the others along untouched.
_SCHEMA = {
    "Attribute": [("name", 1, _TEXT), ("i", 3, _WHOLE), ("ints", 8, _WHOLE), ("type", 20, _WHOLE)],
    "Node": [
        ("inputs", 1, _TEXT),
        ("outputs", 2, _TEXT),
        ("operator", 4, _TEXT),
        ("attributes", 5, "Attribute"),
        ("domain", 7, _TEXT),
    ],
    "Value": [("name", 1, _TEXT)],
    "Graph": [("nodes", 1, "Node"), ("outputs", 12, "Value")],
    "Opset": [("domain", 1, _TEXT), ("version", 2, _WHOLE)],
    "Model": [("graph", 7, "Graph"), ("opsets", 8, "Opset")],
}
_REPEATED = ("ints", "inputs", "outputs", "attributes", "nodes", "opsets")


def model_in(graph: bytes) -> Any:
    return _MESSAGES["Model"].FromString(graph)


def new_node(
    operator: str, inputs: list[str], outputs: Sequence[str], attributes: Sequence[Any] = (), domain: str = ""
) -> Any:
    return _MESSAGES["Node"](
        operator=operator, inputs=inputs, outputs=outputs, attributes=attributes, domain=domain
    )


def axis(number: int) -> Any:
    return _MESSAGES["Attribute"](name="axis", i=number, type=_INTEGER_ATTRIBUTE)


def constant(name: str, values: Sequence[int]) -> Any:
    value = _MESSAGES["Attribute"](name="value_ints", ints=values, type=_INTEGERS_ATTRIBUTE)
    return new_node("Constant", [], [name], [value])


def _messages() -> dict[str, Any]:
    file = descriptor_pb2.FileDescriptorProto(name="graph.proto")
    for name, fields in _SCHEMA.items():
        message = file.message_type.add(name=name)
        for title, number, kind in fields:
            label = _Field.LABEL_REPEATED if title in _REPEATED else _Field.LABEL_OPTIONAL
            of_kind = {"type_name": kind} if isinstance(kind, str) else {"type": kind}
            message.field.add(name=title, number=number, label=label, **of_kind)
    return dict(message_factory.GetMessages([file], descriptor_pool.DescriptorPool()))


_MESSAGES = _messages()
