"""What the user wants, from a thread and those before it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from askance._dialogue.prompts import Prompt
from askance._dialogue.references import Reference, descriptions_in, is_vague, reference_in
from askance._dialogue.replies import Reply, understand
from askance._dialogue.rewrite import Fit, qualified, rewritten, substituted, unknown_fit
from askance._dialogue.threads import Thread
from askance._dialogue.topic import Topic, name_given, topic_of
from askance._text.terms import stems

_THREADS_REMEMBERED = 16
_LONGEST_NAME = 3  # words
_LONGEST_REWRITE = 2000  # characters; a chain of follow-ups must not grow without end


@dataclass(frozen=True)
class Intent:
    """`question` stands alone. `unnarrowed` is what it was before the user chose among options."""

    question: str
    unnarrowed: str
    choices: tuple[Reply, ...] = ()
    each: tuple[tuple[str, str], ...] = ()  # an option and its question, where the user wants several
    is_withdrawn: bool = False
    borrowed: tuple[str, str] | None = None  # the question as asked, and a subject guessed to go with it


def topic_after(threads: Sequence[Thread], fit: Fit = unknown_fit) -> Topic:
    """Only the latest thread is worth a look in the library."""
    topic = Topic()
    for thread in threads[-_THREADS_REMEMBERED:]:
        question = intent_of(thread, topic, fit if thread is threads[-1] else unknown_fit).question
        new = topic_of(question)
        topic = replace(topic, question=question) if _is_kept(topic, new, thread) else new
        # "Which is heavier, A or B?" "B is."
        said = tuple(subject for subject in topic.subjects if stems(subject) <= stems(thread.answer))
        topic = replace(
            topic,
            subjects=said if len(said) == 1 else topic.subjects,
            answered=name_given(thread.answer, question),
        )
    return topic


def _is_kept(old: Topic, new: Topic, thread: Thread) -> bool:
    before, now = stems(old.subject), stems(new.subject)
    if not now or (now < before and not new.are_names):  # "the experiment", after "the Stanford experiment"
        return True
    was_borrowed = before <= stems(new.question) and not before <= stems(thread.question)
    return was_borrowed and not thread.exchanges


def intent_of(thread: Thread, topic: Topic, fit: Fit) -> Intent:
    # If the first thing asked back was what the question points at, the topic is no help.
    is_explained = thread.exchanges and _asked_about(thread.question, thread.exchanges[0][0])
    question = thread.question if is_explained else rewritten(thread.question, topic, fit)
    question = question if len(question) <= _LONGEST_REWRITE else thread.question
    is_borrowed = question == qualified(thread.question, topic.subject)
    intent = Intent(question, question, borrowed=(thread.question, topic.subject) if is_borrowed else None)
    for prompt, text in thread.exchanges:
        reply = understand(text, prompt.options)
        if reply.picks:
            each = tuple((pick, _narrowed(intent.question, prompt, pick)) for pick in reply.picks)
            question = each[0][1] if len(each) == 1 else intent.question
            intent = Intent(
                question, intent.unnarrowed, (*intent.choices, reply), each if reply.wants_each else ()
            )
        elif reply.words:
            question = _narrowed(intent.question, prompt, reply.words)[:_LONGEST_REWRITE]
            intent = Intent(question, question)
        else:
            intent = replace(intent, is_withdrawn=True)
    return intent


def _narrowed(question: str, prompt: Prompt, choice: str) -> str:
    if is_vague(question) and len(choice.split()) > _LONGEST_NAME:  # "It is broken." "The lamp shows E-7."
        return choice
    reference = _asked_about(question, prompt)
    return substituted(question, reference, choice) if reference else qualified(question, choice)


def _asked_about(question: str, prompt: Prompt) -> Reference | None:
    reference = reference_in(question)
    if reference and (prompt.pronoun or prompt.options or reference.noun == prompt.noun):
        return reference
    kind = (prompt.noun or "").split()[-1:]
    return next((each for each in descriptions_in(question) if (each.noun or "").split()[-1:] == kind), None)
