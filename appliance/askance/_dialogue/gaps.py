"""What a question lacks. Heuristics find the words that point outside it, and the clarifier judges them."""

from dataclasses import dataclass

from askance._dialogue.entries import KINDS
from askance._dialogue.prompts import Prompt, as_option
from askance._dialogue.references import Reference, descriptions_in, is_vague, reference_in
from askance._dialogue.topic import Topic
from askance._text.identifiers import identifiers
from askance._text.phrases import phrases
from askance._text.terms import stems, words

_LIKELY, _SURE = 0.5, 0.9
_FEW_WORDS = 2


@dataclass(frozen=True)
class Gap:
    prompt: Prompt
    reason: str
    may_be_the_subject: bool = False  # of the library, if that has only one


def gap_before(question: str, topic: Topic, lack: float | None, *, has_setting: bool) -> Gap | None:
    """A reason not to search at all. `lack` is the clarifier's, and without it only plain cases count."""
    if reference := reference_in(question):
        said = reference.span.of(question)
        if (
            not reference.is_plural
            and len(topic.subjects) > 1
            and (topic.are_distinct or _is_above(lack, _LIKELY))
        ):
            options = [as_option(subject.removeprefix("the ")) for subject in topic.subjects]
            noun = reference.noun or ("model" if all(map(identifiers, options)) else "one")
            return Gap(Prompt.among(noun, options), f'"{said}" could mean any of them.')
        if not has_setting and _dangles(question, reference, topic, lack):
            reason = f'Nothing said so far tells what "{said}" stands for.'
            is_a_part = not KINDS.isdisjoint(words(reference.noun or ""))  # no manual is about "this setting"
            return Gap(Prompt.about(reference), reason, not is_a_part and not _is_bare(question))
    is_terse = len(stems(question)) <= _FEW_WORDS and not phrases(question) and _is_above(lack, _SURE)
    if not topic.subjects and (is_vague(question) or is_terse):
        prompt = next(map(Prompt.about, descriptions_in(question)), Prompt())
        return Gap(prompt, "The question names nothing to search for.")
    return None


def open_descriptions(question: str, lack: float | None) -> list[Reference]:
    """Those like "the film", which only the documents could still pin down."""
    return descriptions_in(question) if _is_above(lack, _LIKELY) and not identifiers(question) else []


def _dangles(question: str, reference: Reference, topic: Topic, lack: float | None) -> bool:
    if reference.noun:
        return not topic.subjects if lack is None else lack > _LIKELY
    if topic.subjects or topic.answered:
        return not topic.are_names and _is_above(lack, _SURE)
    return _is_bare(question) or _is_above(lack, _SURE)


def _is_bare(question: str) -> bool:
    return len(stems(question)) <= _FEW_WORDS and not any(phrase.is_name for phrase in phrases(question))


def _is_above(lack: float | None, level: float) -> bool:
    return lack is not None and lack > level
