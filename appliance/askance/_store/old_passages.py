"""The tree of a document that was stored without one, as far as its passages still show it."""

import json
import re
from collections.abc import Iterator

from sqlite_utils import Database

from askance._chunk import Node, Span
from askance._formats.blocks import CLAUSE_NUMBER, ITEM_MARKER, Block
from askance._formats.tree import grow

_LINE = re.compile(r"\S(?:.*\S)?")
_HANGING_NUMBER = re.compile(r"(\S+): ")  # a PDF's clause, when it was taken for a row


def derive_trees(db: Database) -> None:
    for (document,) in db.execute("SELECT key FROM documents").fetchall():
        sql = "SELECT id, text, kind, body, section FROM passages WHERE document = ? ORDER BY id"
        placed = [(id_, *each) for id_, *row in db.execute(sql, [document]) for each in _blocks(*row)]
        nodes: dict[int, list[Node]] = {}
        tree = grow([block for _, block, _ in placed])
        for at, ((id_, _, span), (kind, parent)) in enumerate(zip(placed, tree, strict=True)):
            nodes.setdefault(id_, []).append(Node(at, parent, kind, span))
        rows = [(json.dumps(each), id_) for id_, each in nodes.items()]
        db.conn.executemany("UPDATE passages SET nodes = ? WHERE id = ?", rows)


def _blocks(text: str, kind: str, body: int, section: str | None) -> Iterator[tuple[Block, Span]]:
    for line in _LINE.finditer(text):
        plain = _HANGING_NUMBER.sub(r"\1 ", line[0], count=1) if kind == "row" else line[0]
        if line.end() <= body:
            block = Block("heading", plain, level=(section or "").count(" > "))
        elif ITEM_MARKER.match(plain) or CLAUSE_NUMBER.match(plain):
            block = Block("item", plain)
        else:
            block = Block("row" if kind == "row" else "prose", line[0])
        yield block, Span(*line.span())
