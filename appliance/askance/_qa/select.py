"""The evidence of one passage: the units that the models choose, closed under the document's tree."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby

from askance._chunk import Span, StoredChunk
from askance._qa.candidate import Candidate
from askance._qa.closure import Tree
from askance._qa.question import Question
from askance._qa.settings import SETTINGS
from askance._qa.troubleshooting import remedy_in
from askance._qa.units import Unit, units_of, words_in
from askance._store.documents import Documents
from askance._text.citations import cite
from askance._text.near_miss import NearMiss, near_miss
from askance._values import Citation

_CLAUSE_NUMBER = re.compile(r"\d+(?:\.\d+)+")
_REACH = 12  # passages on either side, in which a list may go on


@dataclass(frozen=True)
class Evidence:
    """`units` are in order. They may reach beyond the passage, as far as `tree` does."""

    candidate: Candidate
    units: tuple[Unit, ...]
    tree: Tree = field(compare=False, repr=False)
    best_logit: float
    is_numbered: bool = False  # the clause whose number the question gives

    @cached_property
    def text(self) -> str:
        depths = [self.tree.depth(unit, self.units) for unit in self.units]
        if not any(depths):
            return "\n".join(each.quote for each in self.citations)
        lines = groupby(zip(self.units, depths, strict=True), lambda each: (each[0].node.number, each[1]))
        return "\n".join(
            "  " * depth + " ".join(each.quote for each in _cited([unit for unit, _ in line]))
            for (_, depth), line in lines
        )

    @property
    def citations(self) -> tuple[Citation, ...]:
        return _cited(self.units)

    @property
    def likeliest(self) -> Unit:
        """Of the whole passage."""
        return next(iter(self.candidate.unit_logits))

    def near_miss(self, question: Question) -> NearMiss | None:
        chunk = self.candidate.chunk
        return near_miss(question.text, f"{chunk.context}\n{chunk.section}\n{self.text}")

    def holds(self, span: Span) -> bool:
        """A span of the passage's text."""
        return any(unit.chunk == self.candidate.chunk and unit.span.overlaps(span) for unit in self.units)


def evidence_in(
    candidate: Candidate, question: Question, documents: Documents, around: Span | None = None
) -> Evidence:
    """With `around`, the unit that holds that span is chosen, whatever the models make of it."""
    chunk, logits = candidate.chunk, _logits(candidate, question)
    tree = _tree_around([chunk], documents)
    pointed = [unit for unit in logits if around and unit.span.overlaps(around)]
    numbered = _numbered(chunk, question)
    chosen = numbered or _chosen(pointed, logits, tree, question)
    units = tree.whole(chosen, question.kind)
    return Evidence(
        candidate=candidate,
        units=tuple(units),
        tree=tree,
        best_logit=max(logits.get(unit, 0) for unit in chosen),
        is_numbered=bool(numbered),
    )


def with_neighbours(
    evidence: Evidence, runners_up: Sequence[Evidence], question: Question, documents: Documents
) -> Evidence:
    """For a reader who must judge it: with the runners-up of its page, and then its next likeliest units."""
    if evidence.is_numbered:
        return evidence
    chunk = evidence.candidate.chunk
    near = [each for each in runners_up if _share_a_page(each.candidate.chunk, chunk)]
    others = [each.candidate.chunk for each in near]
    tree = _tree_around([chunk, *others], documents) if others else evidence.tree
    likely = (unit for unit in _logits(evidence.candidate, question) if unit.node.kind != "heading")
    units = list(evidence.units)
    for more in (*(each.units for each in near), *(tree.whole([unit], question.kind) for unit in likely)):
        if words_in(wider := tree.in_order({*units, *more})) <= SETTINGS.answer_words:
            units = wider
    return replace(evidence, units=tuple(units), tree=tree)


def with_remedy(evidence: Evidence) -> Evidence:
    """The cause and the remedy, in place of the problem that the asker already knows."""
    tree = evidence.tree
    if not (wanted := remedy_in(tree.sections_near(evidence.units[-1]), evidence.units)):
        return evidence
    units = tree.whole(wanted[:2], "how")
    for unit in wanted[2:]:
        if words_in(wider := tree.in_order({*units, *tree.whole([unit], "how")})) > SETTINGS.answer_words:
            break
        units = wider
    return replace(evidence, units=tuple(units))


def _share_a_page(one: StoredChunk, other: StoredChunk) -> bool:
    return (one.document, one.page) == (other.document, other.page) and not (one.part or other.part)


def _tree_around(chunks: Sequence[StoredChunk], documents: Documents) -> Tree:
    near = {each for chunk in chunks for each in ([chunk] if chunk.part else documents.around(chunk, _REACH))}
    return Tree(sorted(near, key=lambda chunk: chunk.id))


def _numbered(chunk: StoredChunk, question: Question) -> list[Unit]:
    """The clause whose number the question gives."""
    asked = {number.rstrip(".") for number in _CLAUSE_NUMBER.findall(question.text)}
    clauses = (node for node in chunk.nodes if node.kind == "clause")
    named = [node for node in clauses if node.span.of(chunk.text).split()[0].rstrip(".") in asked]
    return [unit for unit in units_of(chunk) if unit.node in named]


def _logits(candidate: Candidate, question: Question) -> dict[Unit, float]:
    """Best first, without the units about another code or model than was asked about."""
    every = candidate.unit_logits
    return {unit: logit for unit, logit in every.items() if not near_miss(question.text, unit.text)} or every


def _chosen(pointed: list[Unit], logits: dict[Unit, float], tree: Tree, question: Question) -> list[Unit]:
    """The best unit or those `pointed` at, and more while they are likely and fit."""
    chosen = pointed or list(logits)[:1]
    likely = max(SETTINGS.likely_unit, max(logits.values()) - SETTINGS.unit_gap)
    least = SETTINGS.sure_unit if pointed else min(likely, SETTINGS.sure_unit)
    for unit, logit in logits.items():
        if logit < least or unit in chosen or unit.node.kind == "heading":
            continue
        is_sure = logit >= SETTINGS.sure_unit
        is_brief = pointed or (question.asks_for_a_value and not is_sure)
        room = SETTINGS.value_words if is_brief else SETTINGS.answer_words
        is_of_a_list = is_sure and unit.node.kind in ("item", "step")
        if is_of_a_list or words_in(tree.whole([*chosen, unit], question.kind)) <= room:
            chosen = [*chosen, unit]
    return chosen


def _cited(units: Sequence[Unit]) -> tuple[Citation, ...]:
    """One citation for each run of neighbours."""
    runs: list[Unit] = []
    for unit in units:
        if (
            runs
            and runs[-1].chunk == unit.chunk
            and not unit.chunk.text[runs[-1].span.end : unit.span.start].strip()
        ):
            runs[-1] = unit._replace(span=Span(runs[-1].span.start, unit.span.end))
        else:
            runs.append(unit)
    return tuple(cite(run.chunk, run.span, quote=run.span) for run in runs)
