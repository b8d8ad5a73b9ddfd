"""As much text as the question needs: a value, a cell, a sentence or a procedure. Heuristics, all."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from askance._ask.candidate import Candidate
from askance._ask.cells import cell_text, named_cell, open_cells
from askance._ask.draft import Draft, Form, cite
from askance._ask.near_miss import has_sibling, near_miss
from askance._ask.question import Question
from askance._ask.read import Reading
from askance._ask.wording import Wording
from askance._chunk import SECTION_SEPARATOR, Span, StoredChunk
from askance._language.sentences import excerpt, sentences_around, statements, trimmed
from askance._models.pairs import PairScorer

_NEGATION = re.compile(r"\b(?:not(?! only)|never|cannot|avoid|neither|nor)\b|n['’]t\b", re.IGNORECASE)
_CLAUSE_BREAK = re.compile(r"[;:]|\b(?:but|because|so|although|while|and)\b")
_POINTS_BACK = re.compile(r"(?:This|That|These|Doing so|Otherwise|If not|It|They|The reason)\b")
_ASKS_WHAT_IS = re.compile(r"what(?:'s| is| are) (?!the )", re.IGNORECASE)
_RESTRICTS = re.compile(r" (?:that|which|who|used|for)\b")
_AS_GOOD = 2  # in merit
_LONGEST_VALUE_WORDS = 12
_LONGEST_SHORT_SECTION_WORDS = 100
_SENTENCES_COMPARED = 6


@dataclass(frozen=True)
class Shaper:
    question: Question
    wording: Wording
    reranker: PairScorer
    unit_of: Callable[[StoredChunk], list[StoredChunk]]

    def drafts(self, judged: Sequence[Candidate], best: Reading) -> list[Draft]:
        """Wordings of one answer, shortest first."""
        close = [c for c in judged if c.merit >= judged[0].merit - _AS_GOOD and not c.is_distrusted]
        if self.question.kind == "yes_no":
            return [self._deciding_sentence(close, best.text)]
        structural = self._instructions(close, best.text) or self._named_cell(judged[0])
        return [structural] if structural else self._from_span(best)

    def _instructions(self, close: Sequence[Candidate], guess: str) -> Draft | None:
        for candidate in close:
            chunk = candidate.chunk
            heading = chunk.text[: chunk.body] or (chunk.section or "").rpartition(SECTION_SEPARATOR)[2]
            is_its_subject = self.wording.echo(heading) >= 0.5
            is_short = len(chunk.text.split()) <= _LONGEST_SHORT_SECTION_WORDS
            if self.question.kind == "how":
                if chunk.kind == "list" or (chunk.kind == "prose" and is_its_subject and is_short):
                    return self._whole_unit(candidate, guess)
            elif chunk.kind == "list" and is_its_subject and self._asks_no_detail(heading, chunk):
                return self._whole_unit(candidate, guess)
        return None

    def _asks_no_detail(self, heading: str, chunk: StoredChunk) -> bool:
        """As in "controller reset", or "What are the symptoms?" of a list headed "Symptoms"."""
        return self.question.kind == "other" and self.wording.coverage(f"{chunk.context} {heading}") > 0.99

    def _whole_unit(self, candidate: Candidate, guess: str) -> Draft:
        parts = [(chunk, _body(chunk)) for chunk in self.unit_of(candidate.chunk)]
        citations = tuple(cite(chunk, body) for chunk, body in parts if body.start < body.end)
        citations = citations or (cite(candidate.chunk, Span(0, len(candidate.chunk.text))),)
        text = "\n".join(citation.quote for citation in citations)
        return Draft(form="procedure", text=text, guess=guess, candidate=candidate, citations=citations)

    def _named_cell(self, candidate: Candidate) -> Draft | None:
        row = candidate.chunk
        if not (cell := named_cell(row, self.wording)):
            return None
        return Draft(
            form="named cell",
            text=cell_text(row, cell),
            guess=cell.value.of(row.text),
            candidate=candidate,
            citations=(cite(row, cell.value),),
        )

    def _deciding_sentence(self, close: Sequence[Candidate], guess: str) -> Draft:
        """The reader was not trained on yes-or-no questions, so the reranker picks the sentence."""
        found = [(c, span) for c in close for span in _statements(c.chunk)]
        found.sort(key=lambda pair: -self._coverage(pair[0].chunk, pair[1]))
        found = found[:_SENTENCES_COMPARED]
        texts = [f"{c.chunk.context}\n{span.of(c.chunk.text)}" for c, span in found]
        logits = self.reranker.scores(self.question.text, texts)
        candidate, span = found[logits.index(max(logits))]
        citation = cite(candidate.chunk, span)
        return Draft(
            form="statement", text=citation.quote, guess=guess, candidate=candidate, citations=(citation,)
        )

    def _coverage(self, chunk: StoredChunk, span: Span) -> float:
        sentence = span.of(chunk.text)
        return self.wording.coverage(sentence) - bool(near_miss(self.question.text, sentence))

    def _from_span(self, reading: Reading) -> list[Draft]:
        chunk, span = reading.candidate.chunk, reading.span

        def draft(form: Form, span: Span, text: str | None = None) -> Draft:
            return Draft(
                form=form,
                text=text or span.of(chunk.text),
                guess=reading.text,
                candidate=reading.candidate,
                citations=(cite(chunk, span),),
            )

        cells = [cell for cell in open_cells(chunk, self.wording) if cell.value.overlaps(span)]
        if len(cells) == 1 and len(cells[0].value.of(chunk.text).split()) <= _LONGEST_VALUE_WORDS:
            return [draft("cell", cells[0].value, cell_text(chunk, cells[0]))]
        sentence = sentences_around(chunk.text, span)
        if self._is_negated(chunk.text, span):
            return [draft("sentence", _with_antecedent(chunk, sentence))]
        if self.question.kind in ("why", "how"):
            return [draft("sentence", excerpt(chunk.text, _with_antecedent(chunk, sentence), span))]
        value = self._with_definition(chunk.text, span)
        fallback = draft("sentence", excerpt(chunk.text, sentence, value))
        would_confuse = chunk.kind == "row" or has_sibling(self.question.text, fallback.text)
        return [draft("value", value), *([] if would_confuse else [fallback])]

    def _with_definition(self, text: str, span: Span) -> Span:
        """A noun phrase defines little without the clause that narrows it."""
        rest = Span(span.end, sentences_around(text, span).end)
        narrows = _RESTRICTS.match(rest.of(text)) and self.wording.echo(rest.of(text)) < 0.25
        return Span(span.start, rest.end) if narrows and _ASKS_WHAT_IS.match(self.question.text) else span

    def _is_negated(self, text: str, span: Span) -> bool:
        """Alone, the "mineral oil" of "Never use mineral oil" says the opposite."""
        sentence = sentences_around(text, span)
        before = _CLAUSE_BREAK.split(text[sentence.start : span.start])[-1]
        after = _CLAUSE_BREAK.split(text[span.end : sentence.end])[0].partition(",")[0]
        return bool(_NEGATION.search(f"{before} {after}")) and not _NEGATION.search(self.question.text)


def _body(chunk: StoredChunk) -> Span:
    return trimmed(chunk.text, Span(chunk.body, len(chunk.text)))


def _statements(chunk: StoredChunk) -> list[Span]:
    whole = [Span(0, len(chunk.text))]
    return (
        whole if chunk.kind == "row" else [s for s in statements(chunk.text) if s.end > chunk.body] or whole
    )


def _with_antecedent(chunk: StoredChunk, span: Span) -> Span:
    earlier = [sentence for sentence in _statements(chunk) if sentence.end <= span.start]
    points_back = earlier and _POINTS_BACK.match(chunk.text, span.start)
    return Span(earlier[-1].start, span.end) if points_back else span
