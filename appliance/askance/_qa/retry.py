"""After an abstention, asks again in other words: with abbreviations spelt out, or on a new topic."""

from askance._qa.ambiguity.parallels import are_sibling_titles
from askance._qa.state import Answerer, State
from askance._qa.vocabulary import with_abbreviations
from askance._text.terms import stems
from askance._values import Abstention, Answer, Outcome


def retry(state: State, answer: Answerer) -> Outcome:
    if not isinstance(doubt := answer(state), Abstention):
        return doubt
    deciding = state.trace.deciding
    if outcome := _spelt_out(state, answer) or _on_a_new_topic(state, answer, doubt):
        return outcome
    state.trace.deciding = deciding
    return doubt


def _spelt_out(state: State, answer: Answerer) -> Answer | None:
    """A question of several sentences has words enough, and a second try would only be a second gamble."""
    if state.question.tells_a_story or (fuller := with_abbreviations(state.asked, state)) == state.asked:
        return None
    state.trace.report("rewrite", fuller)
    return outcome if isinstance(outcome := answer(state.rephrased(fuller)), Answer) else None


def _on_a_new_topic(state: State, answer: Answerer, doubt: Abstention) -> Answer | None:
    """Without the subject that the rewrite guessed. The manual of a sibling product is no change of topic."""
    if not (state.intent and state.intent.borrowed):
        return None
    question, old_subject = state.intent.borrowed
    state.trace.report("rewrite", f"perhaps the topic has changed: {question}")
    if not isinstance(outcome := answer(state.rephrased(question)), Answer):
        return None
    title = outcome.citations[0].title
    old_titles = [p.title for p in doubt.passages if stems(old_subject) & stems(p.title) - stems(title)]
    return None if any(are_sibling_titles(title, old) for old in old_titles) else outcome
