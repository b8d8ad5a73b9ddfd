"""Two passages that a question needs together: the first names a thing, and the second is about it."""

from dataclasses import dataclass, replace

from askance._ask.draft import Draft, cite
from askance._ask.walk import Hop
from askance._chunk import Span, StoredChunk
from askance._language.sentences import sentences_around


@dataclass(frozen=True)
class End:
    """A passage, and where it names the thing. It has no `span` if only its title or headings do."""

    chunk: StoredChunk
    name: str
    span: Span | None

    @property
    def sentence(self) -> str:
        if not self.span:
            return ""
        text = self.chunk.text
        return text if self.chunk.kind == "row" else sentences_around(text, self.span).of(text)

    def cited_in(self, draft: Draft) -> Draft:
        citation = cite(self.chunk, self.span or Span(self.chunk.body, self.chunk.body + 1))
        return replace(draft, citations=(*draft.citations, citation), bridging=self.chunk)


@dataclass(frozen=True)
class Chain:
    first: End
    second: End
    subject: str  # what the first passage is about
    chance: float  # the walk's
    likeness: float  # of the two names

    @classmethod
    def over(cls, hop: Hop) -> "Chain | None":
        if not (bridge := hop.bridge):
            return None
        sides = [(bridge.source, bridge.here), (hop.node, bridge.there)]
        if bridge.here.is_subject and not bridge.there.is_subject:  # the walk began at the far end
            sides.reverse()
        first, second = (End(node.chunk, mention.name, node.place_of(mention)) for node, mention in sides)
        subject = " ".join(mention.name for mention in sides[0][0].subjects)
        return cls(first, second, subject, hop.chance, bridge.likeness)
