"""The graph as JSON, GraphML or a picture."""

import html
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import TextIO

from askance._errors import InputError
from askance._files import replacing
from askance._kg.picture import picture
from askance._kg.whole import Edge, WholeGraph
from askance._places import StrPath, absolute

Writer = Callable[[WholeGraph], Iterable[str]]

_OPENING = 320  # characters, by which an earlier export is known
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_GRAPHML_KEYS = {
    "node": dict.fromkeys(("label", "type", "aliases", "documents"), "string"),
    "edge": {
        **dict.fromkeys(("relation", "condition", "by", "document", "section", "quote"), "string"),
        "page": "int",
        "confidence": "double",
    },
}


def writer_for(output: StrPath | TextIO, form: str | None) -> Writer:
    """Without a `form`, a file's ending decides, and a stream gets JSON."""
    writers: dict[str, Writer] = {"json": _json, "graphml": _graphml, "html": picture}
    if form is None:
        form = Path(output).suffix[1:] if isinstance(output, str | os.PathLike) else "json"
    if form.lower() not in writers:
        raise InputError(
            f"Cannot export the graph as {form!r}.\nName a file ending in .json, .graphml or .html."
        )
    return writers[form.lower()]


def write_graph(pieces: Iterable[str], output: StrPath | TextIO) -> None:
    if not isinstance(output, str | os.PathLike):
        output.writelines(pieces)
        return
    if (file := absolute(output)).is_dir() or not file.parent.is_dir():
        raise InputError(f"Cannot write {file}.\nName a file in a folder that exists.")
    first = next(rest := iter(pieces))
    if file.exists() and not _begins_like(file, first):
        raise InputError(f"{file} exists, and is no export of a graph in this format.\nName another file.")
    with replacing(file) as draft, draft.open("w", encoding="utf-8") as stream:
        stream.writelines(chain([first], rest))


def _begins_like(file: Path, opening: str) -> bool:
    """An empty file does too."""
    if not file.is_file():
        return False
    with file.open(encoding="utf-8", errors="replace") as stream:
        return stream.read(min(len(opening), _OPENING)) in ("", opening[:_OPENING])


def _json(graph: WholeGraph) -> Iterator[str]:
    """The node-link shape, which NetworkX and D3 read."""
    yield '{"directed": true, "multigraph": true,\n"nodes": ['
    yield from _items(asdict(node) for node in graph.nodes)
    yield '\n],\n"edges": ['
    yield from _items({"source": e.source.id, "target": e.target.id, **_about(e)} for e in graph.edges())
    yield "\n]}\n"


def _items(values: Iterable[object]) -> Iterator[str]:
    for at, value in enumerate(values):
        yield f"{',' if at else ''}\n{json.dumps(value)}"


def _graphml(graph: WholeGraph) -> Iterator[str]:
    declarations = "".join(
        f'<key id="{key}" for="{owner}" attr.name="{key}" attr.type="{type_}"/>\n'
        for owner, keys in _GRAPHML_KEYS.items()
        for key, type_ in keys.items()
    )
    root = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n{root}\n{declarations}'
    yield '<graph edgedefault="directed">\n'
    for node in graph.nodes:
        lists = {"aliases": "\n".join(node.aliases), "documents": "\n".join(node.documents)}
        yield f'<node id="{node.id}">{_data({"label": node.name, "type": node.type, **lists})}</node>\n'
    for edge in graph.edges():
        yield f'<edge source="{edge.source.id}" target="{edge.target.id}">{_data(_about(edge))}</edge>\n'
    yield "</graph>\n</graphml>\n"


def _about(edge: Edge) -> dict[str, object]:
    fact, source = edge.fact, edge.fact.source
    place = {"document": source.document, "page": source.page, "section": source.section}
    return {
        "relation": fact.relation,
        "condition": fact.condition,
        "by": fact.by,
        "confidence": fact.confidence,
        **place,
        "quote": source.quote,
    }


def _data(values: dict[str, object]) -> str:
    texts = {
        key: _NOT_XML.sub("\ufffd", str(value)) for key, value in values.items() if value not in (None, "")
    }
    return "".join(f'<data key="{key}">{html.escape(text)}</data>' for key, text in texts.items())
