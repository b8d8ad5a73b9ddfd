"""JSON and XML. One that holds records gives a row for each, and any other is read as source code."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from lxml import etree

from askance._formats import source
from askance._formats.blocks import Block, Parsed, unfenced
from askance._formats.container import Element, name_of, xml_root
from askance._formats.rows import row_block
from askance._text.clean import one_line

Value = str | bool | list["Value"] | dict[str, "Value"] | None

_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")
_FEWEST_KEYED = 3  # records under names of their own; fewer are the parts of one


def parse(text: str) -> Parsed:
    text = unfenced(text)
    with suppress(ValueError, RecursionError, etree.XMLSyntaxError):
        if text.lstrip().startswith("<"):
            root = xml_root(_DECLARATION.sub("", text).encode(), with_comments=True)
            value: Value = {name_of(root): _element(root)}
        else:
            value = json.loads(text, parse_float=str, parse_int=str)
        if _holds_records(value):
            return Parsed(list(_blocks(value, 1)))
    return source.parse(text)


def _element(element: Element) -> Value:
    text = (element.text or "").strip()
    if any(not name_of(child) or text or (child.tail or "").strip() for child in element):
        raise ValueError("prose, or settings with the comments that explain them")
    children: dict[str, list[Value]] = defaultdict(list)
    for name, value in element.items():
        children[name.rpartition("}")[2]].append(value)
    for child in element:
        children[name_of(child)].append(_element(child))
    fields: dict[str, Value] = {name: each if each[1:] else each[0] for name, each in children.items()}
    return fields | {"": text} if fields and text else fields or text


def _members(value: Value) -> list[tuple[str, Value]]:
    if isinstance(value, list):
        return [("", each) for each in value]
    return list(value.items()) if isinstance(value, dict) else []


def _are_records(value: Value) -> bool:
    """A heuristic: a list of objects or of lists, or an object of objects with the same fields."""
    if isinstance(value, list):
        return len(value) > 1 and all(isinstance(each, dict | list) for each in value)
    fields = {tuple(each) if isinstance(each, dict) else () for _, each in _members(value)}
    return len(_members(value)) >= _FEWEST_KEYED and len(fields) == 1 and all(fields)


def _holds_records(value: Value) -> bool:
    return _are_records(value) or any(_holds_records(each) for _, each in _members(value))


def _blocks(value: Value, level: int, name: str = "") -> Iterator[Block]:
    """A record's own fields are one row. The records within it follow under its first value."""
    members = [(one_line(key), each) for key, each in _members(value)]
    if _are_records(value):
        for key, record in members:
            yield from _blocks(record, level, key)
        return
    inner = [(key, each) for key, each in members if _holds_records(each)]
    own = [field for key, each in members if not _holds_records(each) for field in _fields(key, each)]
    own = [("", name), *own] if name else own
    yield from [Block("heading", own[0][1], level)] if own and inner and level > 1 else []
    yield from [row_block(own)] if own else []
    for key, each in inner:
        yield from [Block("heading", key, level + 1)] if key else []
        yield from _blocks(each, level + 2)


def _fields(name: str, value: Value) -> Iterator[tuple[str, str]]:
    if isinstance(value, list) and not any(map(_members, value)):
        text = ", ".join(text for each in value for _, text in _fields("", each))
        yield from [(name, text)] if text else []
    elif isinstance(value, dict | list):
        for key, each in _members(value):
            yield from _fields(one_line(f"{name} {key}"), each)
    elif value is not None and (text := one_line(value if isinstance(value, str) else json.dumps(value))):
        yield name, text
