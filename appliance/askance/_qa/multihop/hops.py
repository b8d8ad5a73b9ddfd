"""The walk's passages: as results of a search, and as chains of two that a question needs together."""

from dataclasses import dataclass, replace

from askance._chunk import Span, StoredChunk
from askance._qa.candidate import Candidate
from askance._qa.multihop.surroundings import Surroundings, seeds_of
from askance._qa.multihop.walk import MOST_STEPS, WORTH_A_STEP, Hop, Walk
from askance._qa.narrow import Draft
from askance._qa.settings import SETTINGS
from askance._qa.state import State
from askance._qa.trace import place
from askance._store.graph import Graph
from askance._text.citations import cite
from askance._text.name_keys import ALIKE, likeness, share_named
from askance._text.sentences import sentences_around

_KEPT_AHEAD = 3  # hits, of a hop that is only possible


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

    def aboutness(self, graph: Graph) -> float | None:
        """How like the passage's subject the thing is. None if it has no subject."""
        subjects = (mention.name for mention in graph.mentions([self.chunk.id]) if mention.is_subject)
        return max((likeness(subject, self.name) for subject in subjects), default=None)

    def objection_to(self, quote: str, graph: Graph) -> str | None:
        """The "It was founded in 1962" of a passage that mentions the thing only in passing."""
        aboutness = self.aboutness(graph)
        if aboutness is None or aboutness >= ALIKE or share_named(self.name, quote) >= ALIKE:
            return None
        return f"The closest passage mentions {self.name}, but is about something else."

    def cited_in(self, draft: Draft) -> Draft:
        citation = cite(self.chunk, self.span or Span(self.chunk.body, self.chunk.body + 1))
        return replace(draft, citations=(*draft.citations, citation), others=(*draft.others, self.chunk))


@dataclass(frozen=True)
class Chain:
    """The first passage names a thing, and the second is about it."""

    first: End
    second: End
    subject: str  # what the first passage is about
    chance: float  # the walk's
    likeness: float  # of the two names

    @classmethod
    def over(cls, hop: Hop, question: str) -> "Chain | None":
        """Two passages on something that the question itself names are rivals, and no chain."""
        if not (bridge := hop.bridge) or is_asked(bridge.here.name, question):
            return None
        sides = [(bridge.source, bridge.here), (hop.node, bridge.there)]
        if bridge.here.is_subject and not bridge.there.is_subject:  # the walk began at the far end
            sides.reverse()
        first, second = (End(node.chunk, mention.name, node.place_of(mention)) for node, mention in sides)
        subject = " ".join(mention.name for mention in sides[0][0].subjects)
        return cls(first, second, subject, hop.chance, bridge.likeness)


def is_asked(name: str, question: str) -> bool:
    return share_named(name, question) > ALIKE


def with_hops(state: State, top: int) -> State:
    """The `top` candidates, with the walk's passages soon after the best, whatever the selector says."""
    hops = hops_from(state)
    possible = {
        h.node.chunk: h.chance for h in hops if SETTINGS.possible_hop <= h.chance < SETTINGS.likely_hop
    }
    likely = {hop.node.chunk: hop.chance for hop in hops if hop.chance >= SETTINGS.likely_hop}
    candidates = promoted(promoted(state, possible, behind=_KEPT_AHEAD), likely).candidates[:top]
    state.trace.opened((candidate.chunk for candidate in candidates), "ranked")
    return replace(state, candidates=candidates)


def hops_from(state: State, steps: int = MOST_STEPS, least: float = WORTH_A_STEP) -> list[Hop]:
    if not seeds_of(state):
        return []
    hops = list(Walk(Surroundings(state)).hops(steps, least=least))
    state.trace.opened((hop.node.chunk for hop in hops), "ranked")
    state.trace.report("hop", f"passages that the graph leads on to: {len(hops)}", map(_described, hops))
    return hops


def promoted(state: State, chances: dict[StoredChunk, float], behind: int = 1) -> State:
    ahead = state.candidates[:behind]
    others = {candidate.chunk: candidate for candidate in state.candidates[behind:]}
    reached = [
        replace(others.pop(chunk, Candidate.unsearched(chunk)), hop_chance=chance)
        for chunk, chance in chances.items()
        if all(chunk != candidate.chunk for candidate in ahead)
    ]
    return replace(state, candidates=[*ahead, *reached, *others.values()])


def _described(hop: Hop) -> str:
    way = f'{place(hop.bridge.source.chunk)} → "{hop.bridge.here.name}" → ' if hop.bridge else "directly: "
    return f"{way}{place(hop.node.chunk)}, with a chance of {hop.chance:.2f} that it is needed"
