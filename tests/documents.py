"""Reading a file in one call, and the builders that the measurement of scaling uses too."""

import io
import runpy
from pathlib import Path
from types import SimpleNamespace

from hypothesis import strategies as st
from reportlab.pdfgen.canvas import Canvas

from askance._chunk import StoredChunk
from askance._formats import parse

build = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "sample_files.py")))
edits = st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 8), st.binary(max_size=8)), max_size=4)


def chunk(text, title="Manual", section=None, id_=1):
    fields = {"context": title, "page": None, "document": title, "document_stamp": title}
    return StoredChunk(id=id_, text=text, title=title, section=section, **fields)


def damaged(data, edits):
    changed = bytearray(data)
    for place, length, replacement in edits:
        start = place * len(data) // 10_000
        changed[start : start + length] = replacement
    return bytes(changed)


def drawn(draw):
    canvas = Canvas(data := io.BytesIO())
    draw(canvas)
    canvas.save()
    return data.getvalue()


def read(name, content):
    return parse(Path(name), content.encode() if isinstance(content, str) else content)


def shapes(name, content):
    return [(block.kind, block.text) for block in read(name, content).blocks]


def texts(name, content):
    return [text for _, text in shapes(name, content)]
