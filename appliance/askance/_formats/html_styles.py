"""What a page's own styles hide, strike out, raise or set in a symbol font. Linked sheets are not fetched."""

import re
from collections.abc import Iterator
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from askance._formats.runs import LOWERED, RAISED

Style = dict[str, str]

_OF_TAGS: dict[str, Style] = {
    "del, s, strike": {"text-decoration": "line-through"},
    '[hidden]:not([hidden="until-found"]), dialog:not([open]), .katex-html, datalist, rp': {
        "display": "none"
    },
    "sup": {"vertical-align": "super"},
    "sub": {"vertical-align": "sub"},
}
_DECLARATION = re.compile(
    r"(?<![\w-])(display|visibility|text-decoration|vertical-align|font-family|list-style)(?:-line|-type)?\s*:\s*([^;!]*)"
)
_SHEET_TOKEN = re.compile(r"/\*.*?(?:\*/|\Z)|[{};]|[^{};/]+|/", re.DOTALL)
_WIDE_SCREEN = re.compile(r"@media(?!.*(?:print|max-|prefers|not )).*", re.DOTALL)
_MOST_RULES = 500  # each is a search of the page
_SHIFTS = {"super": RAISED, "sub": LOWERED}
_NUMERALS = {
    "lower-alpha": "a",
    "lower-latin": "a",
    "upper-alpha": "A",
    "lower-roman": "i",
    "upper-roman": "I",
}
_POINTERS = ("aria-controls", "data-target", "data-bs-target")
_PANEL = re.compile(r"tab-?(?:pane|content)|tabbed-|accordion|collaps", re.IGNORECASE)


class Styles:
    """A heuristic cascade: a later rule wins, and an element's own style wins over all."""

    def __init__(self, page: LexborHTMLParser) -> None:
        self._styles: dict[int, Style] = {}
        sheets = (
            sheet for sheet in page.css("style") if "print" not in (sheet.attributes.get("media") or "")
        )
        rules = [rule for sheet in sheets for rule in _rules(sheet.text()) if rule[1]][:_MOST_RULES]
        for selector, style in [*_OF_TAGS.items(), *rules]:
            with suppress(SelectolaxError):  # such as a selector for one browser
                for node in page.css(selector):
                    self._styles.setdefault(node.mem_id, {}).update(style)
        for node in page.css("[style], font[face]"):
            face = f"font-family: {face};" if (face := node.attributes.get("face")) else ""
            self._styles.setdefault(node.mem_id, {}).update(_style(f"{face}{node.attributes.get('style')}"))
        openers = page.css(", ".join(f"[{name}]" for name in _POINTERS))
        self._opened = {
            (node.attributes.get(name) or "").lstrip("#") for node in openers for name in _POINTERS
        }

    def is_in_force(self, node: LexborNode) -> bool:
        """A tab or a fold is one click away, and a picture may stand for an equation's hidden markup."""
        if not (style := self._styles.get(node.mem_id)):
            return True
        if "line-through" in style.get("text-decoration", ""):
            return False
        if style.get("display") != "none" and style.get("visibility") != "hidden":
            return True
        names = " ".join(node.attributes.get(name) or "" for name in ("role", "class"))
        return bool(_PANEL.search(names) or (node.id and node.id in self._opened) or node.css_first("math"))

    def shift(self, node: LexborNode) -> int:
        return _SHIFTS.get(self._styles.get(node.mem_id, {}).get("vertical-align", ""), 0)

    def numerals(self, list_: LexborNode) -> str:
        stated = self._styles.get(list_.mem_id, {}).get("list-style", "")
        return _NUMERALS.get(stated) or list_.attributes.get("type") or "1"

    def font(self, node: LexborNode) -> str | None:
        return self._styles.get(node.mem_id, {}).get("font-family")


def _style(declarations: str) -> Style:
    return {name: value.strip() for name, value in _DECLARATION.findall(declarations.lower())}


def _rules(sheet: str) -> Iterator[tuple[str, Style]]:
    """Those that hold on a wide screen."""
    selectors, text = list[str](), ""
    for token in _SHEET_TOKEN.findall(sheet.replace("<!--", "").replace("-->", "")):
        if token == "{":
            selectors, text = [*selectors[-2:], text.strip()], ""
        elif token == "}":
            *around, selector = selectors or ["@"]
            if not selector.startswith("@") and all(map(_WIDE_SCREEN.fullmatch, around)):
                yield selector, _style(text)
            selectors, text = around, ""
        elif not token.startswith("/*"):
            text = "" if token == ";" and not selectors else text + token
