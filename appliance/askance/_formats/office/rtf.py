"""RTF, translated into Word's markup."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from askance._formats import pulse
from askance._formats.blocks import Parsed, UnreadableError
from askance._formats.container import Element
from askance._formats.office import word
from askance._formats.office.word_story import CellShape, Story, node, settings
from askance._formats.office.word_styles import Properties, W
from askance._formats.symbols import in_font, tick_box

SIGNATURE = b"{\\rtf"

_DEEPEST = 256
_TOKEN = re.compile(
    rb"\\(?P<word>[A-Za-z]{1,32})(?P<number>-?\d{1,10})? ?"
    rb"|(?P<text>(?:[^\\{}]++|\\'[0-9A-Fa-f]{2}|\\[\\{}])++)|\\(?P<sign>.)|(?P<brace>[{}])",
    re.DOTALL,
)
_ESCAPE = re.compile(rb"\\'(..)|\\(.)|[\r\n]")
_EQUATION_OBJECT = re.compile(rb"\\objclass Equation|\\mmath \{\\\*\\shppict")
_SYMBOL_FIELD = re.compile(r'\s*SYMBOL (\d{1,4})\b(?:.*?\\f "([^"]+)")?')
_CHARACTERS = {
    "tab": " ", "line": "\n", "nestcell": " ", "nestrow": "\n", "~": " ", "_": "-", "emspace": " ",
    "enspace": " ", "emdash": "—", "endash": "–", "bullet": "•", "lquote": "‘", "rquote": "’",
    "ldblquote": "“", "rdblquote": "”",
}  # fmt: skip
_SWITCHES = {"b": "b", "v": "vanish", "deleted": "del", "strike": "strike", "striked": "dstrike"}
_SHIFTS = {
    "super": "superscript",
    "up": "superscript",
    "sub": "subscript",
    "dn": "subscript",
    "nosupersub": "",
}
_PARAGRAPH = {"s": "pStyle", "outlinelevel": "outlineLvl"}
_CODE_PAGES = {
    77: "mac_roman", 128: "cp932", 129: "cp949", 134: "gb18030", 136: "cp950", 161: "cp1253", 162: "cp1254",
    163: "cp1258", 177: "cp1255", 178: "cp1256", 186: "cp1257", 204: "cp1251", 222: "cp874", 238: "cp1250",
    2: "latin-1",
}  # fmt: skip
# Groups whose text says something about the document, and is not part of it.
_ABOUT = {"fonttbl", "stylesheet", "title", "listtext", "pntext", "fldinst", "atnauthor"}
_PASSED_OVER = {"colortbl", "info", "pict", "sp", "shprslt", "mmathPict", "nonesttables", "xe", "tc", "pn"}
_ENTERED = {"shpinst", "formfield", "moMathPara"}  # although a reader is told that it may skip them
_MARGIN = re.compile("(?:header|footer)[lrf]?")
_AS_BY_DEFAULT = 25  # as the state of a tick box


def parse(data: bytes) -> Parsed:
    if not data.lstrip().startswith(SIGNATURE):
        raise UnreadableError("it is no RTF file; give it its right extension, or save it as DOCX")
    parsed = word.read(_Translator().translated(data))
    cut = "it breaks off, so its end may be missing; copy or save it again"
    return (
        parsed
        if data.rstrip(b" \r\n\0").endswith(b"}")
        else replace(parsed, warnings=(*parsed.warnings, cut))
    )


def _tokens(data: bytes) -> Iterator[re.Match[bytes]]:
    at = 0
    while token := _TOKEN.match(data, at):
        at = token.end() + (abs(int(token["number"] or 0)) if token["word"] == b"bin" else 0)
        yield token


@dataclass
class _Group:
    """What a pair of braces inherits, and may change until it closes."""

    story: Story
    run: Properties = field(default_factory=dict)
    paragraph: Properties = field(default_factory=dict)
    about: str = ""
    font: int = 0
    in_table: bool = False
    is_skipped: bool = False
    stand_ins: int = 1  # characters after a Unicode one, for readers that know none
    equation: Element = None


class _Translator:
    def __init__(self) -> None:
        self._groups = [_Group(Story())]
        self._markup = word.Markup(self._groups[0].story.root, styles=node("styles"))
        self._numbers: dict[str, int] = {"ansicpg": 1252, "deff": 0}  # the last of each control word
        self._fonts: dict[int, tuple[str, str | None]] = {}  # the name and the code page
        self._cells = [CellShape()]
        self._gathered = self._author = self._high_surrogate = ""
        self._stand_ins = 0
        self._is_optional = self._is_header = False

    def translated(self, data: bytes) -> word.Markup:
        for token in _tokens(data):
            if token["brace"]:
                self._stand_ins = 0
                self._open() if token["brace"] == b"{" else self._close()
            elif token["text"] and not self._groups[-1].is_skipped:
                self._bytes(token["text"])
            elif not token["text"]:
                number = None if token["number"] is None else int(token["number"])
                self._control((token["word"] or token["sign"]).decode("latin-1"), number)
        self._markup.has_equation_objects = _EQUATION_OBJECT.search(data) is not None
        self._groups[0].story.finished()
        return self._markup

    def _open(self) -> None:
        if len(self._groups) > _DEEPEST:
            raise UnreadableError(f"its groups are nested more than {_DEEPEST} deep; save it as DOCX")
        self._groups.append(replace(self._groups[-1]))

    def _close(self) -> None:
        if len(self._groups) == 1:
            return
        closed, outer = self._groups.pop(), self._groups[-1]
        if closed.story is not outer.story:
            closed.story.finished()
        if closed.about != outer.about:
            text, self._gathered = self._gathered, ""
            self._use(closed.about, text)

    def _use(self, about: str, text: str) -> None:
        if about == "title":
            self._markup.title = text
        elif about == "atnauthor":
            self._author = text
        elif about in ("listtext", "pntext"):
            label = text.strip()
            self._write("- " if len(label) == 1 and not label.isdigit() else f"{label} ", is_label=True)
        elif symbol := _SYMBOL_FIELD.match(text):
            self._write(in_font(chr(int(symbol[1])), symbol[2]))
        elif "FORMCHECKBOX" in text and self._numbers.pop("fftype", 0):  # some writers lose its state
            state = self._numbers.pop("ffres", _AS_BY_DEFAULT)
            default = self._numbers.pop("ffdefres", 0)
            self._write(tick_box(default if state == _AS_BY_DEFAULT else state))

    def _control(self, name: str, number: int | None) -> None:
        group = self._groups[-1]
        is_optional, self._is_optional = self._is_optional, name == "*"
        if name == "title":
            group.is_skipped = False
        if group.is_skipped or name == "*" or self._begins(name, number, group):
            return
        if is_optional:
            group.is_skipped = True
        elif name in _CHARACTERS:
            self._write(_CHARACTERS[name])
        elif name == "u":
            self._unicode(chr((number or 0) % 0x10000))
            self._stand_ins = group.stand_ins
        elif not group.about and name in ("par", "\n", "\r", "sect", "cell", "row"):
            self._end(name, group)
        else:
            self._numbers[name] = number or 0
            self._format(name, number, group)
            self._shape(name, number or 0)

    def _begins(self, name: str, number: int | None, group: _Group) -> bool:
        """Whether the word says what its group holds."""
        if name in _PASSED_OVER:
            group.is_skipped = True
        elif name in _ABOUT:
            group.about, self._gathered = name, ""
        elif name in ("footnote", "annotation") or _MARGIN.fullmatch(name):
            self._begin_story("comment" if name == "annotation" else name, group)
        elif name == "moMath":
            group.story.add(equation := node("oMath"), group.run)
            group.equation = equation
        elif group.equation is not None and name[0] == "m" and number is None:
            group.equation.append(part := node(name[1:]))
            group.equation = part
        else:
            return name in _ENTERED
        return True

    def _begin_story(self, kind: str, group: _Group) -> None:
        story, id_ = Story(), str(len(self._markup.notes))
        if kind in ("footnote", "comment"):
            group.story.add(node(f"{kind}Reference", id=id_), group.run)
            story.root.attrib.update(node(kind, author=self._author).attrib)
            self._markup.notes[kind, id_] = story.root
        else:
            self._markup.margins.append(story.root)
        group.story, group.run, group.paragraph, group.in_table = story, {}, {}, False

    def _format(self, name: str, number: int | None, group: _Group) -> None:
        if name == "plain":
            group.run, group.font = {}, self._numbers["deff"]
        elif name == "pard":
            group.paragraph, group.in_table = {}, False
        elif name in _SWITCHES:
            group.run = group.run | {_SWITCHES[name]: "0" if number == 0 else "1"}
        elif name in _SHIFTS:
            group.run = group.run | {"vertAlign": "" if number == 0 else _SHIFTS[name]}
        elif name in _PARAGRAPH:
            group.paragraph = group.paragraph | {_PARAGRAPH[name]: str(number or 0)}
        elif name in ("f", "deff"):
            group.font = number or 0
        elif name == "intbl":
            group.in_table = True
        elif name == "uc":
            group.stand_ins = max(number or 0, 0)

    def _shape(self, name: str, number: int) -> None:
        """The last of the cells is the one that is still being described."""
        if name == "trowd":
            self._cells, self._is_header = [CellShape()], False
        elif name == "cellx":
            self._cells[-1].right = number
            self._cells.append(CellShape())
        self._is_header |= name == "trhdr"
        self._cells[-1].goes_on_above |= name == "clvmrg"
        self._cells[-1].goes_on_left |= name == "clmrg"

    def _end(self, name: str, group: _Group) -> None:
        if name == "cell":
            group.story.end_cell(group.paragraph)
        elif name == "row":
            group.story.end_row(self._cells[:-1], is_header=self._is_header)
            pulse.beat()
        else:
            group.story.end_paragraph(group.paragraph, in_table=group.in_table)

    def _bytes(self, escaped: bytes) -> None:
        data = _ESCAPE.sub(lambda found: bytes([int(found[1], 16)]) if found[1] else found[2] or b"", escaped)
        data, self._stand_ins = data[self._stand_ins :], max(self._stand_ins - len(data), 0)
        _, code_page = self._fonts.get(self._groups[-1].font, ("", None))
        self._write(data.decode(code_page or f"cp{self._numbers['ansicpg'] or 1252}", errors="replace"))

    def _unicode(self, unit: str) -> None:
        """A character beyond the first 65,536 comes in two halves."""
        pair, self._high_surrogate = self._high_surrogate + unit, unit * ("\ud800" <= unit < "\udc00")
        if not self._high_surrogate:
            self._write(pair.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))

    def _write(self, text: str, *, is_label: bool = False) -> None:
        group = self._groups[-1]
        if group.about:
            self._gathered += text
            if group.about in ("fonttbl", "stylesheet") and ";" in text:
                self._define(self._gathered.partition(";")[0].strip(), group)
        elif text and group.equation is not None:
            group.equation.append(characters := node("t", val=text))
            characters.text = characters.get(f"{W}val")
            group.equation.set(f"{W}val", characters.text)  # as a setting, such as a bracket, has it
        elif text:
            font = "" if is_label else self._fonts.get(group.font, ("", None))[0]
            group.story.write(text, group.run | {"rFonts": font})

    def _define(self, name: str, group: _Group) -> None:
        self._gathered = ""
        if group.about == "fonttbl":
            self._fonts[group.font] = name, _CODE_PAGES.get(self._numbers.pop("fcharset", 0))
        elif style := group.paragraph.get("pStyle"):
            parts = node("name", val=name), settings("pPr", group.paragraph)
            self._markup.styles.append(node("style", *parts, styleId=style))
