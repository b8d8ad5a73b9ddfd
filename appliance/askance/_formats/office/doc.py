"""DOC, the files of Word 97-2003, translated into today's markup. The structures are named as in [MS-DOC]."""

import io
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise
from struct import unpack_from

from olefile import OleFileIO

from askance import _formats
from askance._formats.blocks import Parsed, UnreadableError
from askance._formats.container import HAS_PASSWORD, OLE_SIGNATURE, Element, is_locked_office_file
from askance._formats.office import doc_formatting, rtf, word
from askance._formats.office.doc_formatting import Sprms, integer, run_properties, sprms
from askance._formats.office.word_story import Story, node
from askance._formats.symbols import tick_box

_WORD_97 = 0xC0
_IS_ENCRYPTED, _USES_TABLE_1, _IS_COMPRESSED = 0x100, 0x200, 0x40000000
# The stories in the order in which the text has them, and the places in the FIB of a note's two lists.
_STORIES = ("body", "footnote", "headers", "macros", "comment", "endnote", "boxes", "header boxes")
_NOTES = {"footnote": 2, "comment": 4, "endnote": 46}
_STYLES, _RUNS, _PARAGRAPHS, _FONTS, _PIECES, _LISTS, _LIST_USES = 1, 12, 13, 15, 33, 73, 74
_EQUATION = "Equation Native".encode("utf-16-le")  # the name of such an object's stream
_PAGE = 512
_PART = re.compile(r"[\x00-\x08\x0c\r\x13-\x15]|[^\x00-\x08\x0c\r\x13-\x15]+")
_CHARACTERS = str.maketrans({"\x1e": "-", "\x0e": "\n"})
_FIELD_BEGIN, _FIELD_RESULT, _FIELD_END, _CELL_END = "\x13\x14\x15\x07"
_FORM_DATA, _DATA_PLACE, _HUGE_PROPERTIES = 0x0806, 0x6A03, 0x6646
_AS_BY_DEFAULT = 25  # as the state of a tick box


def parse(data: bytes) -> Parsed:
    """Many programs write another format, and call it .doc so that Word opens it."""
    if data.startswith(b"PK") or is_locked_office_file(data):
        return word.parse(data)
    if data.startswith(rtf.SIGNATURE):
        return rtf.parse(data)
    if not data.startswith(OLE_SIGNATURE):
        opening = data[:100].lstrip(b"\xef\xbb\xbf \t\r\n")
        is_mail = b"MIME-Version:" in data[:1000]  # a web page in one file
        return _formats.parse_as("html" if opening.startswith(b"<") else "mail" if is_mail else "text", data)
    with OleFileIO(io.BytesIO(data)) as container:
        streams = {
            name: container.openstream(name).read() for name, *inner in container.listdir() if not inner
        }
    return word.read(replace(_File(streams).markup(), has_equation_objects=_EQUATION in data))


class _File:
    def __init__(self, streams: dict[str, bytes]) -> None:
        self._main, self._data = streams["WordDocument"], streams.get("Data", b"")
        version, flags = unpack_from("<2xH6xH", self._main)
        if version < _WORD_97:
            raise UnreadableError("it is in the format of Word 95 or earlier; save it as DOCX")
        if flags & _IS_ENCRYPTED:
            raise UnreadableError(HAS_PASSWORD)
        self._table = streams["1Table" if flags & _USES_TABLE_1 else "0Table"]
        self._fonts = doc_formatting.fonts(self._structure(_FONTS))
        self._runs, self._paragraphs = sorted(self._formats(_RUNS)), sorted(self._formats(_PARAGRAPHS))
        self._pieces = list(self._piece_table())
        self._references: dict[int, Element] = {}  # to notes, by their place in the text

    def markup(self) -> word.Markup:
        starts = list(accumulate(unpack_from("<8I", self._main, 0x4C), initial=0))
        places = dict(zip(_STORIES, pairwise(starts), strict=True))
        notes = {}
        for kind, index in _NOTES.items():
            edges = [places[kind][0] + edge for edge in _numbers(self._structure(index + 1))[:-1]]
            for place, span in zip(_numbers(self._structure(index)), pairwise(edges), strict=False):
                notes[kind, str(place)] = self._story(*span)
                self._references[place] = node(f"{kind}Reference", id=place)
        return word.Markup(
            self._story(*places["body"]),
            doc_formatting.styles(self._structure(_STYLES), self._fonts),
            doc_formatting.numbering(self._structure(_LISTS, to_end=True), self._structure(_LIST_USES)),
            notes,
            [self._story(*places[name]) for name in ("boxes", "headers", "header boxes")],
        )

    def _structure(self, index: int, *, to_end: bool = False) -> bytes:
        start, length = unpack_from("<II", self._main, 0x9A + 8 * index)
        return self._table[start : None if to_end and length else start + length]

    def _piece_table(self) -> Iterator[tuple[int, int, int, int]]:
        """Each piece's start and end in the text, its place in the file, and the bytes of a character."""
        table = self._structure(_PIECES)
        while table[0] == 1:
            table = table[3 + integer(table[1:3]) :]
        count = (integer(table[1:5]) - 4) // 12
        for at, (start, end) in enumerate(pairwise(unpack_from(f"<{count + 1}I", table, 5))):
            (place,) = unpack_from("<2xI", table, 9 + 4 * count + 8 * at)
            yield (
                (start, end, (place ^ _IS_COMPRESSED) // 2, 1)
                if place & _IS_COMPRESSED
                else (start, end, place, 2)
            )

    def _formats(self, index: int) -> Iterator[tuple[int, bytes]]:
        """Where in the file each run or paragraph ends, with its properties."""
        numbers = _numbers(self._structure(index))
        for number in numbers[len(numbers) // 2 + 1 :]:
            page = self._main[number * _PAGE : (number + 1) * _PAGE]
            for at, end in enumerate(unpack_from(f"<{page[-1]}I", page, 4)):
                start = 2 * page[4 * page[-1] + 4 + at * (1 if index == _RUNS else 13)]
                if not start:
                    yield end, b""
                elif index == _RUNS:
                    yield end, page[start + 1 :][: page[start]]
                else:
                    start += not page[start]
                    yield end, page[start + 1 :][: 2 * page[start] - 1 + start % 2]

    def _parts(self, start: int, end: int) -> Iterator[tuple[str, int, int, Sprms]]:
        """Stretches of text and single marks, each with its place in the text and in the file."""
        for first, last, base, width in self._pieces:
            at, stop = max(start, first), min(end, last)
            while at < stop:
                place = base + (at - first) * width
                run_end, properties = _format_at(self._runs, place)
                length = min(stop - at, max(1, (run_end - place) // width))
                if place + length * width > len(self._main):
                    raise ValueError("its text breaks off")
                data = self._main[place : place + length * width]
                text = data.decode("cp1252" if width == 1 else "utf-16-le", errors="replace")
                run, done = sprms(properties), 0
                for part in _PART.findall(text):
                    yield part, at + done, place + done * width, run
                    done += len(part.encode("utf-16-le")) // 2
                at += length

    def _story(self, start: int, end: int) -> Element:
        story = Story()
        fields: list[str] = []  # the last mark of each one that is open
        for text, at, place, run in self._parts(start, end):
            if text in (_FIELD_BEGIN, _FIELD_RESULT, _FIELD_END):
                fields[len(fields) - (text != _FIELD_BEGIN) :] = [] if text == _FIELD_END else [text]
            elif text in ("\r", "\x0c", _CELL_END):
                self._end(story, text, place)
            elif at in self._references:
                story.add(self._references.pop(at), run_properties(run, self._fonts))
            elif _FIELD_BEGIN not in fields:
                shown = doc_formatting.symbols(run, text.translate(_CHARACTERS), self._fonts)
                story.write(shown, run_properties(run, self._fonts))
            elif text == "\x01" and _FORM_DATA in run:
                story.write(_tick_box(self._data[integer(run.get(_DATA_PLACE, b"")) + 72 :][:200]), {})
        return story.finished()

    def _end(self, story: Story, mark: str, place: int) -> None:
        stored = _format_at(self._paragraphs, place)[1]
        own = sprms(stored[2:])
        if _HUGE_PROPERTIES in own:
            start = integer(own[_HUGE_PROPERTIES]) + 2
            own = sprms(self._data[start : start + integer(self._data[start - 2 : start])])
        properties = {"pStyle": str(integer(stored[:2]))} | doc_formatting.paragraph_properties(own)
        if doc_formatting.is_set(own, doc_formatting.ROW_END):
            is_header = doc_formatting.is_set(own, doc_formatting.HEADER_ROW)
            story.end_row(doc_formatting.cell_shapes(own), is_header=is_header)
        elif mark == _CELL_END:
            story.end_cell(properties)
        else:
            story.end_paragraph(properties, in_table=doc_formatting.is_set(own, doc_formatting.IN_TABLE))


def _numbers(data: bytes) -> tuple[int, ...]:
    return unpack_from(f"<{len(data) // 4}I", data)


def _format_at(formats: list[tuple[int, bytes]], place: int) -> tuple[int, bytes]:
    at = bisect_right(formats, place, key=lambda each: each[0])
    return formats[at] if at < len(formats) else (2**32, b"")


def _tick_box(field: bytes) -> str:
    """From an FFData, after its version. Other kinds of field have their value in the text."""
    kind, state = integer(field[:2]) & 3, integer(field[:2]) >> 2 & 31
    default = integer(field[12 + 2 * integer(field[8:10]) :][:2])
    return tick_box(default if state == _AS_BY_DEFAULT else state) if kind == 1 else ""
