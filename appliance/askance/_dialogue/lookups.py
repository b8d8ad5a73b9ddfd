"""Requests for a part of a document, or about the conversation, which need no search. English heuristics."""

import re
from dataclasses import dataclass
from typing import Literal

from askance._text.terms import stems

Kind = Literal[
    "help",
    "more",
    "step",
    "source",
    "library",
    "newest",
    "oldest",
    "mentions",
    "overview",
    "section",
    "sheet",
]

ANY_DOCUMENT = stems(
    """document documents file files text manual handbook report paper article page book guide main key points
    contents everything whole entire briefly please me us few sentences words one two three four five"""
)

_OPENING = (
    r"(?:(?:ok|okay|and|so|now|then|please|great|good|done|thanks|thank you|can you|could you)\b[,.! ]*)*"
)
_CLOSING = r"(?:,? please)?[?.! ]*"
_PART = r"(?:(?:sub)?section|clause|chapter|article|paragraph|rule|appendix|annex|schedule|part|§) ?"
_NUMBER = rf"{_PART}(?P<number>(?:\d{{1,3}}|[A-Z](?![a-z])|[IVX]+\b)(?:\.\d{{1,3}})*(?:\([a-z]{{1,4}}\))?)"
_OF = r"(?: (?:of|in|from) (?P<subject>.+?))?"
_CHOSEN = r"(?: for (?P<chosen>.+?))?"  # as the reply to "Which document?" is added
_DOCUMENTS = r"(?:documents?|files?|manuals?|docs|pages?)"
_BY_AGE = (
    r"(?:which|what)(?: (?:document|file|one))?(?: is|['’]?s) (?:the )?(?:{})(?: (?:document|file|one))?"
)
_WORDINGS: tuple[tuple[Kind, str], ...] = (
    ("help", r"(?:hello|hi|hey|good (?:morning|afternoon|evening)|thanks|thank you|cheers|bye|goodbye)"
             r"(?: there| a lot| very much| so much)?"),
    ("more", r"(?:tell me |say )?more(?: about (?:it|that|this))?|go on|continue|keep going|carry on|read on"
             r"|what else(?: does it say)?|anything else"),
    ("step", r"(?:what(?:['’]?s| is| comes) )?(?:the )?next(?: step)?"
             r"|what (?:do I do )?(?:next|then|after that)|then what|after that"),
    ("source", r"where (?:does it say (?:that|so|this)|is (?:that|this) (?:from|written|stated))"
               r"|(?:what(?:['’]?s| is) )?(?:the |your )?source(?: for (?:that|this))?|says who"
               r"|how do you know(?: that)?|(?:on )?(?:which|what) page(?: is (?:that|it)(?: on)?)?"),
    ("library", rf"what can I ask(?: you)?(?: about)?|what do you know(?: about)?"
                r"|what(?:['’]?s| is) in (?:the|this) library"
                rf"|(?:what|which) {_DOCUMENTS} (?:do you have|are there)"
                rf"|how many (?:documents|files) (?:do (?:you|I|we) have|are (?:there|indexed))"
                r"(?: in (?:the|this|my) library)?"),
    ("newest", _BY_AGE.format("newest|latest|most recent")),
    ("oldest", _BY_AGE.format("oldest")),
    ("mentions", rf"(?:which|what) {_DOCUMENTS} (?:mentions?|contains?|refers? to|talks? about) "
                 r"(?P<subject>.+?)"),
    ("mentions", r"where (?:is|are) (?P<subject>.+?) mentioned"),
    ("section", rf"what (?:does|do) {_NUMBER}{_OF} (?:say|state){_CHOSEN}"),
    ("section", rf"(?:what(?:['’]?s| is)(?: in)? |(?:read|show|quote)(?: me)? )?{_NUMBER}{_OF}{_CHOSEN}"),
    ("overview", rf"what(?:['’]?s| is| does) (?:{_NUMBER}{_OF}|(?P<whole>(?!it\b).+?)) about{_CHOSEN}"),
    ("overview", rf"what does (?:{_NUMBER}{_OF}|(?P<whole>.*?\b{_DOCUMENTS})) cover{_CHOSEN}"),
    ("overview", r"(?:summari[sz]e|sum up|(?:give me )?(?:an? )?(?:summary|overview|outline) of) "
                 rf"(?:{_NUMBER}{_OF}{_CHOSEN}|(?P<whole>.+?))"),
    ("sheet", r"(?:tell me|what do you know) (?:all |everything )?about (?P<subject>.+?)"),
)  # fmt: skip
_PATTERNS = [(kind, re.compile(f"{_OPENING}(?:{each}){_CLOSING}", re.IGNORECASE)) for kind, each in _WORDINGS]
_LONGEST = 200  # characters


@dataclass(frozen=True)
class Lookup:
    """`subject` names a document, a heading or a phrase, and `number` a section."""

    kind: Kind
    subject: str = ""
    number: str = ""

    @property
    def keeps_the_topic(self) -> bool:
        return self.kind in ("help", "more", "step", "source")


def lookup_in(question: str) -> Lookup | None:
    for kind, pattern in _PATTERNS if len(question) <= _LONGEST else ():
        if found := pattern.fullmatch(question):
            parts = found.groupdict("")
            subject = " ".join(filter(None, (parts.get(name) for name in ("subject", "whole", "chosen"))))
            return Lookup(kind, subject.strip("\"“”'` "), parts.get("number", ""))
    return None
