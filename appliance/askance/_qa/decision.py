"""For a question that stands alone: answer, ask which reading is meant, or abstain."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from askance._dialogue.comparisons import Comparison, comparison_in
from askance._dialogue.intent import Intent
from askance._dialogue.prompts import Prompt, as_option, in_order
from askance._dialogue.references import Reference
from askance._models.calibration import Calibration
from askance._qa import explain
from askance._qa.abbreviations import with_abbreviations
from askance._qa.ambiguity.contest import Contest
from askance._qa.ambiguity.parallels import are_sibling_titles
from askance._qa.ambiguity.rivals import Rivals
from askance._qa.ambiguity.subjects import is_one_thing
from askance._qa.attempt import Judged
from askance._qa.compare.comparer import Comparer, is_made_in
from askance._qa.confidence import is_of_two
from askance._qa.outcomes import Outcomes
from askance._qa.pipeline import Inquiry
from askance._qa.question import as_question
from askance._qa.retrieve import Retrieved
from askance._qa.risk import threshold_for
from askance._text.terms import query_terms, stems
from askance._values import Abstention, Answer, Outcome, Turn

_SEVERAL = "The documents speak of more than one, and the question does not say which."
_PLAUSIBLE = -2  # a logit of relevance
_SPECIFIC, _ALL = 4, 0.9  # a passage with all of so many words is what the question describes


@dataclass(frozen=True)
class Decision:
    """`descriptions`, such as "the film", are asked about only if the documents do not settle them."""

    inquiry: Inquiry
    calibration: Calibration
    risk: float
    may_ask: bool
    descriptions: Sequence[Reference]
    history: Sequence[Turn]

    def outcome(self, intent: Intent) -> Outcome:
        outcomes = Outcomes(intent.question, self.inquiry.trace)
        if intent.is_withdrawn:
            return outcomes.abstention("None of the options was the one meant. Ask again, and name it.")
        if not intent.each and (comparison := comparison_in(intent.question)):
            return self._compared(comparison, outcomes)
        if intent.choices:
            # The very search that gave the options, so that each leads to the answer it was offered for.
            _, rivals = self._find(intent.unnarrowed)
            for choice in intent.choices:
                rivals = rivals.chosen(choice.picks)
            if outcome := self._among(rivals, outcomes, may_ask=self.may_ask and not intent.each):
                return outcome
        outcome = self._each(intent, outcomes) if intent.each else self._afresh(outcomes)
        if isinstance(outcome, Abstention) and not intent.each:
            outcome = self._spelt_out(intent.question) or outcome
        if isinstance(outcome, Abstention) and intent.borrowed:
            return self._on_a_new_topic(*intent.borrowed, outcome) or replace(
                outcome, ms=self.inquiry.trace.ms
            )
        return outcome

    @property
    def _threshold(self) -> float:
        return threshold_for(self.risk, self.calibration)

    def _find(self, question: str) -> tuple[Retrieved, Rivals]:
        found = self.inquiry.find_best(as_question(question, self.history))
        rivals = (
            Contest(self.inquiry, self.calibration, self._threshold).rivals_in(found).as_named_in(question)
        )
        if judged := [(member.judged.draft, member.judged.verdict) for member in rivals.members]:
            self.inquiry.trace.report("rivals", *explain.rivals(judged))
        return found, rivals

    def _compared(self, comparison: Comparison, outcomes: Outcomes) -> Outcome:
        """A comparison names its things, so it is never asked back."""
        inquiry = replace(self.inquiry, is_comparing=True)
        compared = Comparer(inquiry, self.calibration, self._threshold).outcome(comparison, outcomes)
        silent = replace(self, may_ask=False, descriptions=())
        if not compared:
            return silent._afresh(outcomes)
        if isinstance(compared, Answer) or not any(is_made_in(p.text, comparison) for p in compared.passages):
            return compared
        # A document may make the comparison itself, and give no values.
        quoted = silent._afresh(outcomes)
        if isinstance(quoted, Answer) and is_made_in(quoted.citations[0].quote, comparison):
            return quoted
        return replace(compared, ms=self.inquiry.trace.ms)

    def _afresh(self, outcomes: Outcomes) -> Outcome:
        found, rivals = self._find(outcomes.question)
        if rivals.split and (among := self._among(rivals, outcomes, may_ask=self.may_ask)):
            return among
        if not (judged := self.inquiry.decide(found, self.calibration, self._threshold)):
            return outcomes.nothing_read(found, explain.nothing_read(self.inquiry.store.documents.count()))
        # The far end of a hop rightly lacks the question's names, unless a sibling that has them answers.
        is_a_hop = is_of_two(judged.attempt.options) and not any(m.judged.is_sure for m in rivals.members)
        if judged.is_sure and (is_a_hop or not rivals.rules_out(judged.draft)):
            all_agree = len(rivals.members) > 1 and rivals.are_agreed
            return (not all_agree and self._among_namesakes(judged, outcomes)) or outcomes.answer(judged)
        # Siblings that agree, or that the question rules out, may be all that the gate doubted.
        if among := self._among(rivals, outcomes, may_ask=self.may_ask):
            return among
        if judged.is_sure:
            reason = "The closest answer is about something other than what the question names."
            return replace(outcomes.doubt(reason, judged, judged.attempt.evidence), confidence=0.0)
        return self._unsure(judged, outcomes)

    def _among(self, rivals: Rivals, outcomes: Outcomes, *, may_ask: bool) -> Outcome | None:
        """None if no reading is sure, or nothing tells apart those that differ."""
        sure = [member.judged for member in rivals.members if member.judged.is_sure]
        if sure and rivals.are_agreed:
            return outcomes.answer(sure[0])
        if not sure or not (facet := rivals.split):
            return None
        # Within one document, a lone sure answer leaves nothing to choose from.
        if may_ask and not sure[1:] and len({member.chunk.document for member in rivals.members}) == 1:
            return None
        if may_ask:
            options = [
                value for value, m in zip(facet.values, rivals.members, strict=True) if m.judged.is_sure
            ]
            described = [
                each.noun for each in self.descriptions if each.noun and facet.noun in ("one", "model")
            ]
            prompt = Prompt.among([*described, facet.noun][0], options, of=len(set(facet.values)))
            return outcomes.clarification(prompt, "The documents give a different answer for each.", sure[0])
        order = in_order(rivals.labels)
        labelled = sorted(
            zip(rivals.labels, rivals.members, strict=True), key=lambda pair: order.index(pair[0])
        )
        return outcomes.answers(
            [(label, outcomes.answer(m.judged) if m.judged.is_sure else None) for label, m in labelled]
        )

    def _each(self, intent: Intent, outcomes: Outcomes) -> Outcome:
        silent = replace(self, may_ask=False)
        results = [(label, silent._afresh(replace(outcomes, question=text))) for label, text in intent.each]
        answers = [(label, result if isinstance(result, Answer) else None) for label, result in results]
        return outcomes.answers(answers) if any(answer for _, answer in answers) else results[0][1]

    def _spelt_out(self, question: str) -> Answer | None:
        if (fuller := with_abbreviations(question, self.inquiry)) == question:
            return None
        self.inquiry.trace.report("rewrite", fuller)
        deciding = self.inquiry.trace.deciding
        outcome = self._afresh(Outcomes(fuller, self.inquiry.trace))
        if isinstance(outcome, Answer):
            return outcome
        self.inquiry.trace.deciding = deciding
        return None

    def _on_a_new_topic(self, question: str, old_subject: str, doubt: Abstention) -> Answer | None:
        """The question as it was asked. The manual of a sibling product is no change of topic."""
        self.inquiry.trace.report("rewrite", f"perhaps the topic has changed: {question}")
        outcome = self._afresh(Outcomes(question, self.inquiry.trace))
        if not isinstance(outcome, Answer):
            return None
        title = outcome.citations[0].title
        old_titles = [p.title for p in doubt.passages if stems(old_subject) & stems(p.title) - stems(title)]
        return None if any(are_sibling_titles(title, old) for old in old_titles) else outcome

    def _open_descriptions(self, judged: Judged) -> Iterator[tuple[Reference, str]]:
        """Those that neither the rest of the question nor the library settles, each with its last word."""
        wording, chunk = judged.attempt.found.wording, judged.draft.candidate.chunk
        is_settled = len(wording.stems) >= _SPECIFIC and wording.coverage(chunk.with_context) > _ALL
        for description in self.descriptions if self.may_ask and not is_settled else ():
            *_, head = query_terms(description.noun or "") or [""]
            if head and not is_one_thing(head, self.inquiry.store, self.inquiry.scope):
                yield description, head

    def _among_namesakes(self, judged: Judged, outcomes: Outcomes) -> Outcome | None:
        """An answer about "the country" is sure of one country, of the several that the question fits."""
        fitting = [
            c.chunk
            for c in judged.attempt.found.judged
            if (c.logit or 0) > _PLAUSIBLE and not c.is_distrusted
        ]
        titles = list(dict.fromkeys(as_option(chunk.title) for chunk in fitting if chunk.title))
        for description, _ in self._open_descriptions(judged) if titles[1:] else ():
            self.inquiry.trace.opened(fitting, "read")
            return outcomes.clarification(Prompt.among(description.noun or "one", titles), _SEVERAL, judged)
        return None

    def _unsure(self, judged: Judged, outcomes: Outcomes) -> Outcome:
        for description, head in self._open_descriptions(judged):
            asked_of_it = [term for term in query_terms(outcomes.question) if term != head]
            if self.inquiry.store.keywords.is_in_several_documents(head, asked_of_it):
                return outcomes.clarification(Prompt.about(description), _SEVERAL, judged)
        reason = explain.doubt(judged.attempt.options, judged.verdict, self.calibration, self.risk)
        return outcomes.doubt(reason, judged, self.inquiry.closest_text(judged.attempt))
