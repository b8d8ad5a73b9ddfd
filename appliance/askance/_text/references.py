"""Cross-references: to a numbered section, or to another document by its name. English heuristics."""

import re
from dataclasses import dataclass

from askance._chunk import Span

_NUMBERED_DOCUMENT = r"Order|Procedure|Policy|Bulletin|Instruction|Circular|Notice|Bylaw|By-law"
_NAMED_DOCUMENT = r"Policy|Manual|Handbook|Guide|Procedures?|Regulations|Rules|Bylaws|Code of Conduct"
_CAPITALISED = r"(?:(?!The |This |See |Under |In |Per )[A-Z][\w-]* )"
_DOCUMENT = (
    rf"{_CAPITALISED}{{1,2}}(?:{_NUMBERED_DOCUMENT}) (?:No\. ?)?\d{{1,4}}\b(?![.,]\d)"
    rf"|(?<=[Tt]he ){_CAPITALISED}{{1,4}}(?:{_NAMED_DOCUMENT})\b"
)
_REFERENCE = re.compile(
    r"(?:\b(?i:(?P<annex>appendix|annex|schedule|exhibit)|(?:sub)?section|clause|chapter|article|rule) |§ ?)"
    r"(?P<number>(?:\d{1,3}|(?(annex)[A-Z]|[A-Z](?=\.\d)))(?:\.\d{1,3})*(?:\([a-z]\))?)(?![\w%-])"
    rf"(?: of (?:the )?(?P<of>{_DOCUMENT}|{_CAPITALISED}{{0,5}}[A-Z][\w-]*))?"
    rf"|\b(?P<document>{_DOCUMENT})"
)


@dataclass(frozen=True)
class Reference:
    """With no `document`, the number is most likely of the document that has the reference."""

    span: Span
    number: str
    document: str
    name: str  # the same for "clause 4.2" and "§ 4.2"


def references(text: str) -> list[Reference]:
    """A line that opens with "Section 4" is that section, and refers to nothing."""
    found = []
    for said in _REFERENCE.finditer(text):
        if said.start() and text[said.start() - 1] != "\n":
            number, document = said["number"] or "", said["of"] or said["document"] or ""
            part = f"{said['annex'] or 'section'} {number}" if number else ""
            name = " of ".join(filter(None, (part, document)))
            found.append(Reference(Span(*said.span()), number, document, name))
    return found
