"""What comes of several readings: one answer, a question about which is meant, or an answer for each."""

from collections.abc import Iterator
from dataclasses import replace

from askance._dialogue.gaps import open_descriptions
from askance._dialogue.prompts import Prompt, as_option, in_order
from askance._dialogue.references import Reference
from askance._qa import outcomes
from askance._qa.ambiguity.rivals import Rivals, find_rivals
from askance._qa.clarify import is_one_thing, lack
from askance._qa.extract import Attempt
from askance._qa.poisoning import screen
from askance._qa.rerank import rerank
from askance._qa.retrieve import retrieve
from askance._qa.settings import SETTINGS
from askance._qa.state import Answerer, State
from askance._text.terms import query_terms
from askance._values import Answer, Outcome

_SEVERAL = "The documents speak of more than one, and the question does not say which."
_FEW, _SHORT = 3, 20  # options; words
_SPECIFIC, _ALL = 4, 0.9  # a passage with all of so many words is what the question describes


def resolve(state: State, rivals: Rivals) -> Outcome | None:
    """None if no reading is sure, or nothing tells apart those that differ."""
    sure, members = rivals.sure, rivals.members
    if sure and rivals.are_agreed:
        return outcomes.answer(state, sure[0])
    if not sure or not (facet := rivals.split):
        return None
    if not state.may_ask:
        order = in_order(rivals.labels)
        labelled = sorted(zip(rivals.labels, members, strict=True), key=lambda pair: order.index(pair[0]))
        return outcomes.answers(
            state,
            [
                (label, outcomes.answer(state, m.attempt) if m.attempt.is_sure else None)
                for label, m in labelled
            ],
        )
    # Within one document, a lone sure answer leaves nothing to choose from.
    if not sure[1:] and len({member.chunk.document for member in members}) == 1:
        return None
    options = [value for value, m in zip(facet.values, members, strict=True) if m.attempt.is_sure]
    described = [each.noun for each in _descriptions(state) if each.noun and facet.noun in ("one", "model")]
    prompt = Prompt.among([*described, facet.noun][0], options, of=len(set(facet.values)))
    asked = outcomes.clarification(state, prompt, "The documents give a different answer for each.", sure[0])
    return replace(asked, answers=_beside(state, prompt, rivals))


def _beside(state: State, prompt: Prompt, rivals: Rivals) -> tuple[str, ...]:
    """What picking each option would give, if those are few and short."""
    chosen = [rivals.chosen([option]) for option in prompt.options]
    drafts = [each.sure[0].draft for each in chosen if each.sure and each.are_agreed]
    are_short = all(len(each.text.split()) <= _SHORT and "\n" not in each.text for each in drafts)
    if not (are_short and 1 < len(drafts) == len(chosen) <= _FEW):
        return ()
    state.trace.opened((chunk for each in drafts for chunk in each.chunks), "cited")
    return tuple(each.text for each in drafts)


def follow_reply(state: State, answer: Answerer) -> Outcome | None:
    """The user has chosen among options. None if they have not, or if the rewritten question must do."""
    if not (intent := state.intent):
        return None
    if intent.is_withdrawn:
        return outcomes.abstention(state, "None of the options was the one meant. Ask again, and name it.")
    if intent.each:
        state = replace(state, may_ask=False)
    if intent.choices:
        # The very search that gave the options, so that each leads to the answer it was offered for.
        rivals = find_rivals(rerank(screen(retrieve(state.rephrased(intent.unnarrowed)))))
        for choice in intent.choices:
            rivals = rivals.chosen(choice.picks)
        if outcome := resolve(state, rivals):
            return outcome
    if not (results := [(label, answer(state.rephrased(text))) for label, text in intent.each]):
        return None
    return (
        outcomes.answers(state, results)
        if any(isinstance(each, Answer) for _, each in results)
        else results[0][1]
    )


def ask_among_namesakes(state: State, sure: Attempt) -> Outcome | None:
    """An answer about "the country" is sure of one country, of the several that the question fits."""
    fitting = [
        c.chunk
        for c in sure.state.reranked
        if (c.relevance or 0) > SETTINGS.plausible and not c.is_distrusted
    ]
    titles = list(dict.fromkeys(as_option(chunk.title) for chunk in fitting if chunk.title))
    for description, _ in _unsettled(state, sure) if titles[1:] else ():
        state.trace.opened(fitting, "read")
        return outcomes.clarification(state, Prompt.among(description.noun or "one", titles), _SEVERAL, sure)
    return None


def ask_about_description(state: State, doubted: Attempt) -> Outcome | None:
    """The doubt may come of "the film", where several documents say such a thing of some film."""
    for description, head in _unsettled(state, doubted):
        asked_of_it = [term for term in query_terms(state.asked) if term != head]
        if state.store.keywords.is_in_several_documents(head, asked_of_it):
            return outcomes.clarification(state, Prompt.about(description), _SEVERAL, doubted)
    return None


def _descriptions(state: State) -> list[Reference]:
    return open_descriptions(state.request.thread.question, lack(state)) if state.may_ask else []


def _unsettled(state: State, attempt: Attempt) -> Iterator[tuple[Reference, str]]:
    """Descriptions that neither the rest of the question nor the library settles, each with its last word."""
    wording, chunk = attempt.state.wording, attempt.draft.candidate.chunk
    is_settled = len(wording.stems) >= _SPECIFIC and wording.coverage(chunk.with_context) > _ALL
    for description in () if is_settled else _descriptions(state):
        *_, head = query_terms(description.noun or "") or [""]
        if head and not is_one_thing(head, state.store, state.scope):
            yield description, head
