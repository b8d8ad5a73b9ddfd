"""What the walk is told about a passage, and about a bridge to it. Its weights refer to these by name."""

import math
from collections.abc import Sequence
from functools import cache

from askance._chunk import Span
from askance._facts import StoredMention
from askance._qa.confidence import Features
from askance._qa.multihop.surroundings import Bridge, Node, Surroundings
from askance._text.name_keys import name_words, share_named
from askance._text.sentences import sentences_around
from askance._text.terms import roots, stems, words

_BEFORE, _AFTER = 4, 2  # the words around a name that say what it is to the passage
_REACH = 60  # characters, which hold those
_FURTHEST_BEHIND = 20  # in score


class HopFeatures:
    def __init__(self, around: Surroundings) -> None:
        self._around, self._wording = around, around.state.wording
        self._candidates = {candidate.chunk.id: candidate for candidate in around.seeds}
        self._asked = around.state.question.text
        self._roots = roots(self._asked)
        self._own, self._setting = cache(self._own_features), cache(self._setting_features)

    def of_passage(self, node: Node, read: Sequence[Node]) -> Features:
        """As the next passage after those `read`."""
        asked, share, subject = self._wording.stems, self._wording.share, node.subject_stems
        held = set[str]().union(*(each.stems & asked for each in read))
        taken = set[str]().union(*(each.subject_stems for each in read))
        gap, filled = 1 - share(held), share(node.stems & (asked - held))
        return {
            **self._own(node),
            "gap": gap,
            "fills_gap": filled,
            "fills_all": filled / max(gap, 0.05),
            "subject_in_gap": share(subject - held),
            "new_subject": share(subject - taken),
            "same_subject": len(subject & taken) / max(len(subject), 1),
            "same_document": float(any(each.chunk.document == node.chunk.document for each in read)),
            "step": math.log(len(read)),
            "first_reranker": self._own(read[0])["reranker"],
            "first_is_named": self._own(read[0])["is_named"],
            "names_asked": math.log(1 + len(set(self._around.named.values()))),
        }

    def of_bridge(self, bridge: Bridge, target: Node, read: Sequence[Node]) -> Features:
        source, here, there = bridge.source, bridge.here, bridge.there
        own, asked = self._own(source), self._wording.stems
        followed = [each for each in read if each is not source and here.entity in each.things]
        later = read[read.index(source) + 1 :]
        return {
            "is_bridged": 1,
            "likeness": bridge.likeness,
            "leads_to_subject": float(there.is_subject),
            "leads_from_subject": float(here.is_subject),
            "hub": math.log(max(self._around.passage_count(here.entity), 2) / 2),
            "is_asked": share_named(here.name, self._asked),
            "is_one_word": float(len(name_words(here.name)) < 2),
            "is_person": float("person" in (here.type, there.type)),
            "is_place": float("location" in (here.type, there.type)),
            "was_followed": float(any(m.is_subject for each in followed for m in each.things[here.entity])),
            "has_led_on": float(any(m.entity in source.things for each in later for m in each.subjects)),
            "source_behind": own["behind"],
            "source_is_named": own["is_named"],
            "source_subject_asked": own["subject_asked"],
            "source_coverage": own["coverage"],
            "source_step": math.log(1 + read.index(source)),
            "pair_coverage": self._wording.share((source.stems & asked) | (target.stems & asked)),
            **{f"here_{name}": value for name, value in self._setting(source, here).items()},
            **{f"there_{name}": value for name, value in self._setting(target, there).items()},
        }

    def _own_features(self, node: Node) -> Features:
        candidate, best = self._candidates.get(node.chunk.id), self._around.state.candidates[0]
        is_judged = candidate is not None and candidate.relevance is not None
        behind = best.score - candidate.score if candidate and is_judged else _FURTHEST_BEHIND
        return {
            "is_found": float(candidate is not None),
            "is_judged": float(is_judged),
            "reranker": (candidate.relevance or 0) if candidate and is_judged else -10,
            "behind": math.log(1 + min(max(behind, 0), _FURTHEST_BEHIND)),
            "fused": candidate.fused / max(best.fused, 1e-6) if candidate else 0,
            "coverage": self._wording.share(node.stems),
            "is_named": float(any(mention.entity in self._around.named for mention in node.subjects)),
            "subject_asked": max((share_named(each.name, self._asked) for each in node.subjects), default=0),
        }

    def _setting_features(self, node: Node, mention: StoredMention) -> Features:
        """Whether the words around a name, or its relations, are what the question asks of it."""
        text, spans = (
            node.chunk.text,
            [each.span for each in node.things.get(mention.entity, ()) if each.span],
        )
        wanted = self._roots - roots(" ".join([mention.name, *(subject.name for subject in node.subjects)]))
        relations = [
            relation
            for relation in self._around.relations_in(node)
            if mention.entity in (relation.head, relation.tail) and wanted & roots(relation.relation)
        ]
        sentences = [stems(sentences_around(text, span).of(text)) - stems(mention.name) for span in spans]
        return {
            "cue": max((len(wanted & roots(_beside(text, span))) for span in spans), default=0),
            "relation": max((relation.confidence for relation in relations), default=0),
            "sentence": max(map(self._wording.share, sentences), default=0),
            "place": math.log(
                1 + next((at for at, id_ in enumerate(node.things) if id_ == mention.entity), 0)
            ),
        }


def _beside(text: str, span: Span) -> str:
    before, after = text[max(0, span.start - _REACH) : span.start], text[span.end : span.end + _REACH]
    return " ".join(words(before)[-_BEFORE:] + words(after)[:_AFTER])
