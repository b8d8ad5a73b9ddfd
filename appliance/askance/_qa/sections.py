"""A stored document by its sections: its outline, one part of it whole, and what follows a place."""

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile, groupby, takewhile

from askance._chunk import SECTION_SEPARATOR, Span, StoredChunk
from askance._errors import InputError
from askance._qa.units import Unit, units_of
from askance._text.citations import cite
from askance._text.terms import words
from askance._values import Citation

Path = tuple[str, ...]  # of headings, from the top

_NAMED = r"(?:(?:section|clause|chapter|article|rule|appendix|annex|schedule|part|§) ?)"
_NUMBER = re.compile(rf"{_NAMED}?(\w{{1,4}}(?:\.\d+)*(?:\([a-z]+\))?)\.?", re.IGNORECASE)
_LETTERED = re.compile(r"(.+)(\([a-z]+\))")


class Sections:
    def __init__(self, chunks: Sequence[StoredChunk]) -> None:
        self.units = [unit for chunk in chunks for unit in units_of(chunk)]
        self._parents = {unit.node.number: unit.node.parent for unit in self.units}
        # A passage's section also names the term that it defines, or its table's caption.
        texts = {True: set[str](), False: set[str]()}
        for unit in self.units:
            texts[unit.node.kind == "heading"].add(unit.text.replace("\n", ", ").removesuffix(":"))
        self._others = texts[False] - texts[True]

    def path_of(self, unit: Unit) -> Path:
        names = unit.chunk.section.split(SECTION_SEPARATOR) if unit.chunk.section else []
        return tuple(takewhile(lambda name: name not in self._others, names))

    def outline(self) -> list[Path]:
        paths = dict.fromkeys(map(self.path_of, self.units))
        return list(dict.fromkeys(path[:depth] for path in paths for depth in range(1, len(path) + 1)))

    def numbered(self, number: str) -> list[Unit]:
        """The section or the clause that has this number, such as `4.11`, `B` or `2.1(a)`."""
        if lettered := _LETTERED.fullmatch(number):
            return self._branch(self.numbered(lettered[1]), rf"\(?{lettered[2][1:-1]}[.)]\s")
        label = re.escape(number)
        bare = rf"{label}\.?\s" if number[0].isdigit() or "." in number else rf"{label}\.\s"
        opening = rf"(?:{_NAMED}{label}(?:[.:]?\s|$)|{bare})"
        found = next((path for path in self.outline() if re.match(opening, path[-1], re.IGNORECASE)), None)
        if found:
            return self.under(found)
        # Every list has an item 4, so a plain number must be a clause's.
        clauses = [
            u for u in self.units if "." in number or u.node.kind == "clause" or not u.text[0].isdigit()
        ]
        return self._branch(clauses, opening)

    def headed(self, name: str) -> list[Unit]:
        """The first section with these words for its heading, numbered or not."""
        wanted = words(name)
        found = (path for path in self.outline() if wanted in (words(path[-1]), _unnumbered(path[-1])))
        return next(map(self.under, found), []) if wanted else []

    def text(self, name: str) -> str:
        """Of the section with this number, this heading, or these headings joined as in a citation."""
        number = _NUMBER.fullmatch(name.strip())
        path = tuple(name.split(SECTION_SEPARATOR))
        units = self.under(path) or (self.numbered(number[1]) if number else []) or self.headed(name)
        if not units:
            raise InputError(f"The document has no section {name!r}.\nSee its headings with --outline.")
        return "\n\n".join(citation.quote for citation in quoted(units))

    def under(self, path: Path) -> list[Unit]:
        def is_inside(unit: Unit) -> bool:
            return self.path_of(unit)[: len(path)] == path

        return list(takewhile(is_inside, dropwhile(lambda unit: not is_inside(unit), self.units)))

    def after(self, quote: str, section: str | None) -> list[Unit]:
        """All that follows a quote's last line. The same words may stand in other sections too."""
        line = " ".join(quote.rsplit("\n", 1)[-1].split())
        places = [
            at
            for at, unit in enumerate(self.units)
            if (text := " ".join(unit.text.split())) and (line.endswith(text) or line in text)
        ]
        own = [at for at in places if (self.units[at].chunk.section or "").startswith(section or "")]
        best = max(own or places, key=lambda at: len(self.units[at].text), default=len(self.units))
        return self.units[best + 1 :]

    def is_below(self, unit: Unit, ancestor: int) -> bool:
        number: int | None = unit.node.number
        while number is not None and number > ancestor:
            number = self._parents.get(number)
        return number == ancestor

    def _branch(self, among: Sequence[Unit], opening: str) -> list[Unit]:
        openers = (u for u in among if u.span.start == u.node.span.start and u.node.kind != "menu")
        first = next((u for u in openers if re.match(opening, f"{u.text} ", re.IGNORECASE)), None)
        if not first:
            return []

        def belongs(unit: Unit) -> bool:
            """A clause also has the paragraphs up to the next."""
            is_its_paragraph = first.node.kind == "clause" and unit.node.kind not in ("clause", "heading")
            return self.is_below(unit, first.node.number) or (
                is_its_paragraph and unit.chunk.section == first.chunk.section
            )

        return list(takewhile(belongs, self.units[self.units.index(first) :]))


def _unnumbered(heading: str) -> list[str]:
    return words(re.sub(rf"^{_NAMED}?(?:[\d.]+|[A-Z]\.[\d.]*)\s", "", heading, flags=re.IGNORECASE))


def quoted(units: Sequence[Unit]) -> Iterator[Citation]:
    """Units that follow each other, with one citation for each passage."""
    for chunk, (first, *rest) in groupby(units, lambda unit: unit.chunk):
        span = Span(first.span.start, (rest[-1] if rest else first).span.end)
        yield cite(chunk, span, span)
