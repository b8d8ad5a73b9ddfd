"""Symbol and Wingdings draw other signs than their codes name: the letter m in Symbol is a µ."""

from functools import lru_cache

TICKED, UNTICKED = "☑", "☐"

_PRIVATE = 0xF000  # Windows adds this to a symbol font's codes


def _table(signs: dict[int, str]) -> dict[int, str]:
    """Each string gives the signs from its code on."""
    codes = {start + at: sign for start, run in signs.items() for at, sign in enumerate(run)}
    return codes | {_PRIVATE + code: sign for code, sign in codes.items()}


_SYMBOL = _table(
    {
        0x20: " !∀#∃%&∋()∗+,−./0123456789:;<=>?",
        0x40: "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
        0x60: "‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼",
        0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵",
        0xC0: "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓",
        0xE0: "◊〈®©™∑",
        0xF1: "〉∫",
    }
)
_WINGDINGS = _table(
    {
        0x20: " ",
        0x28: "☎✆✉",
        0x4A: "☺😐☹",
        0x6C: "●❍■☐☐☐☐⬧⧫◆❖⬥☒",
        0x9F: "•",
        0xA1: "○",
        0xA4: "◉",
        0xA7: "▪☐",
        0xD8: "➢",
        0xDF: "←→↑↓",
        0xE7: "←→↑↓",
        0xFB: "✗✓☒☑",
    }
)
_WINGDINGS_2 = _table({0x20: " ", 0x2A: "☐", 0x4F: "✗✓☒☑☒☒", 0xA3: "☐"})
# LibreOffice draws both with one font. Of the codes that they share, these are seldom meant as Symbol's.
_OPEN_SYMBOL = {
    code: sign
    for code, sign in _SYMBOL.items()
    if code > _PRIVATE or (chr(code).isascii() and chr(code).isalpha())
} | {_PRIVATE + code: _WINGDINGS[code] for code in b"\x6f\xa7\xa8\xd8\xfb\xfc\xfd\xfe"}
_FONTS = {
    "opensymbol": _OPEN_SYMBOL,
    "symbol": _SYMBOL,
    "symbolmt": _SYMBOL,
    "wingdings": _WINGDINGS,
    "wingdingsregular": _WINGDINGS,
    "wingdings2": _WINGDINGS_2,
}


def in_font(text: str, font: str | None) -> str:
    """The signs that the font draws for the text."""
    table = _table_of(font) if font else None
    return text.translate(table) if table else text


def tick_box(is_ticked: object) -> str:
    return TICKED if is_ticked else UNTICKED


@lru_cache(maxsize=256)
def _table_of(font: str) -> dict[int, str] | None:
    # A page lists fallbacks after a comma, and a PDF puts a tag before a subset's name.
    name = font.partition(",")[0].rpartition("+")[2]
    return _FONTS.get("".join(filter(str.isalnum, name.lower())))
