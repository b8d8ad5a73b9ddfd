"""The properties, styles and lists of a DOC file, as today's markup has them."""

from struct import unpack_from

from askance._formats.container import Element
from askance._formats.office.word_story import CellShape, node, settings
from askance._formats.office.word_styles import Properties
from askance._formats.symbols import in_font

Sprms = dict[int, bytes]  # each property's operand by its code

IN_TABLE, ROW_END, HEADER_ROW = 0x2416, 0x2417, 0x3404

_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, None, 3)  # by the top three bits of a code; one states its own
_SWITCHES = {0x0800: "del", 0x0835: "b", 0x0837: "strike", 0x083C: "vanish", 0x2A53: "dstrike"}
_AS_IN_STYLE = 0x80
_SHIFT, _RUN_STYLE, _FONT, _SYMBOL, _CELLS = 0x2A48, 0x4A30, 0x4A4F, 0x6A09, 0xD608
_SHIFTS = {1: "superscript", 2: "subscript"}
_PARAGRAPH = {0x260A: "ilvl", 0x460B: "numId", 0x2640: "outlineLvl"}
_BUILT_IN_STYLES = (
    {62: "title"} | {n: f"heading {n}" for n in range(1, 10)} | {18 + n: "toc 1" for n in range(1, 10)}
)
_NUMBER_FORMATS = {
    1: "upperRoman", 2: "lowerRoman", 3: "upperLetter", 4: "lowerLetter",
    22: "decimalZero", 23: "bullet", 255: "none",
}  # fmt: skip
_PLACEHOLDERS = {level: f"%{level + 1}" for level in range(9)}


def integer(data: bytes) -> int:
    return int.from_bytes(data, "little")


def sprms(data: bytes) -> Sprms:
    found, at = {}, 0
    while at + 2 < len(data):
        code, at = integer(data[at : at + 2]), at + 2
        size = _OPERAND_SIZES[code >> 13]
        if code == _CELLS:
            size, at = max(integer(data[at : at + 2]) - 1, 0), at + 2
        elif size is None:
            size, at = data[at], at + 1
        found[code], at = data[at : at + size], at + size
    return found


def is_set(own: Sprms, code: int) -> bool:
    return bool(integer(own.get(code, b"")))


def run_properties(own: Sprms, font_names: dict[int, str]) -> Properties:
    values = {code: integer(operand) for code, operand in own.items()}
    stated = {
        name: str(values[code] & 1)
        for code, name in _SWITCHES.items()
        if values.get(code, _AS_IN_STYLE) != _AS_IN_STYLE
    }
    stated |= {"vertAlign": _SHIFTS.get(values[_SHIFT], "")} if _SHIFT in own else {}
    stated |= {"rStyle": str(values[_RUN_STYLE])} if _RUN_STYLE in own else {}
    return stated | ({"rFonts": font_names.get(values[_FONT], "")} if _FONT in own else {})


def symbols(own: Sprms, text: str, font_names: dict[int, str]) -> str:
    """The text has a stand-in for each symbol."""
    if _SYMBOL not in own:
        return text
    font, code = unpack_from("<HH", own[_SYMBOL])
    return in_font(chr(code), font_names.get(font)) * len(text)


def paragraph_properties(own: Sprms) -> Properties:
    return {name: str(integer(own[code])) for code, name in _PARAGRAPH.items() if code in own}


def cell_shapes(row: Sprms) -> list[CellShape]:
    data = row.get(_CELLS) or b"\0\0\0"
    flags = (integer(data[3 + 2 * data[0] + 20 * at :][:2]) for at in range(data[0]))
    return [
        CellShape(right, goes_on_above=each >> 5 & 3 == 1, goes_on_left=bool(each & 2))
        for right, each in zip(unpack_from(f"<{data[0]}h", data, 3), flags, strict=True)
    ]


def fonts(table: bytes) -> dict[int, str]:
    names, at = {}, 4
    for number in range(integer(table[:2])):
        record, at = table[at + 1 :][: table[at]], at + 1 + table[at]
        names[number] = record[39:].decode("utf-16-le", errors="replace").partition("\0")[0]
    return names


def styles(sheet: bytes, font_names: dict[int, str]) -> Element:
    length, count, base_size = unpack_from("<3H", sheet)
    root, at = node("styles"), 2 + length
    for number in range(count):
        record, at = _counted(sheet, at)
        if not record:
            continue
        built_in, base = unpack_from("<2H", record)
        first, after = _counted(record, base_size + 4 + 2 * integer(record[base_size : base_size + 2]))
        paragraph, run = (first[2:], _counted(record, after)[0]) if base & 15 == 1 else (b"", first)
        parts = [
            node("name", val=_BUILT_IN_STYLES.get(built_in & 0xFFF, "")),
            node("basedOn", val=base >> 4),
            settings("pPr", paragraph_properties(sprms(paragraph))),
            settings("rPr", run_properties(sprms(run), font_names)),
        ]
        root.append(node("style", *parts, styleId=number))
    return root


def _counted(data: bytes, at: int) -> tuple[bytes, int]:
    """Bytes that follow their count, and the even place at which the next begin."""
    size = integer(data[at : at + 2])
    return data[at + 2 : at + 2 + size], at + 2 + size + size % 2


def numbering(lists: bytes, uses: bytes) -> Element:
    root, count = node("numbering"), integer(lists[:2])
    at = 2 + 28 * count
    for number in range(count):
        list_id, flags = unpack_from("<I22xB", lists, 2 + 28 * number)
        root.append(definition := node("abstractNum", abstractNumId=list_id))
        for depth in range(1 if flags & 1 else 9):
            level, at = _level(lists, at, depth)
            definition.append(level)
    count = integer(uses[:4])
    at = 4 + 16 * count
    for number in range(count):
        list_id, overrides = unpack_from("<I8xB", uses, 4 + 16 * number)
        root.append(use := node("num", node("abstractNumId", val=list_id), numId=number + 1))
        at += 4
        for _ in range(overrides):
            (start, flags), at = unpack_from("<iB", uses, at), at + 8
            use.append(override := node("lvlOverride", ilvl=flags & 15))
            if flags & 0x20:
                (start,) = unpack_from("<i", uses, at)
                level, at = _level(uses, at, flags & 15)
                override.append(level)
            override.extend([node("startOverride", val=start)] if flags & 0x10 else [])
    return root


def _level(data: bytes, at: int, depth: int) -> tuple[Element, int]:
    start, form, flags, run_size, paragraph_size = unpack_from("<iBB18xBB", data, at)
    at += 28 + run_size + paragraph_size
    end = at + 2 + 2 * integer(data[at : at + 2])
    text = data[at + 2 : end].decode("utf-16-le", errors="replace").translate(_PLACEHOLDERS)
    values = {
        "start": start,
        "numFmt": _NUMBER_FORMATS.get(form, "decimal"),
        "isLgl": flags >> 2 & 1,
        "lvlText": text,
    }
    return node("lvl", *settings("lvl", values), ilvl=depth), end
