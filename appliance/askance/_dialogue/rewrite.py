"""A follow-up as a question that stands alone. Heuristics propose, and the library's wording decides."""

import re
from collections.abc import Callable, Iterator

from askance._chunk import Span
from askance._dialogue.references import Reference, reference_in
from askance._dialogue.topic import Topic, is_introduced
from askance._text import word_classes as classes
from askance._text.identifiers import identifiers
from askance._text.phrases import MARK, YEAR, name_in, phrases, tokens_of
from askance._text.terms import STOP_WORDS, stems

# How much of a question's wording one passage has, from 0 to 1, among the passages that mention a subject.
Fit = Callable[[str, str], float]

_SWAP = re.compile(
    r"(?:(?:ok|okay|and|so|now|thanks)\b\W*)*"
    r"(?:(?:what|how) about|and|same for|what of|(?:(?:no|sorry|actually)\W+)*I meant?"
    r"|(?:no|sorry|actually),)"
    r"(?: (?:for|in|at|on|with|of|under))? (.+?)(?: then| instead)?[?.! ]*",
    re.IGNORECASE,
)
_BARE_NAME = re.compile(r"(\S+?) ?\?")
_WHY = re.compile(r"(?:(?:and|but) )?(?:why(?: not| so| is that)?|how come)[?.! ]*", re.IGNORECASE)
_MARKED = re.compile(rf"(\w+) {MARK}")
_BREAK = re.compile(r"[,.?!] ")
_LONGEST_SWAP_WORDS, _PLAIN_WORDS = 5, 9
_SAYS_ENOUGH = 10  # content words
_AS_GOOD = 0.05
_STILL_ON_TOPIC = 0.5  # of the best fit anywhere, for a question with no subject of its own


def unknown_fit(question: str, subject: str) -> float:
    return 0


def rewritten(question: str, topic: Topic, fit: Fit = unknown_fit) -> str:
    if len(stems(question)) > _SAYS_ENOUGH:
        return question
    if topic.question and _WHY.fullmatch(question):
        return f"{topic.question} Why?"
    if reference := reference_in(question):
        return _with_referent(question, reference, topic, fit)
    swap = _SWAP.fullmatch(question) or _BARE_NAME.fullmatch(question)
    if (
        topic.question
        and swap
        and _is_fragment(swap[1])
        and (swap.re is _SWAP or _in_its_place(swap[1], topic.question))
    ):
        options = list(_swaps(swap[1], topic))
        return _fittest(options, [fit(option, swap[1]) for option in options]) if options else question
    return (
        qualified(question, topic.subject) if topic.subjects and _goes_on(question, topic, fit) else question
    )


def subject_put_in(question: str, rewritten: str, topic: Topic) -> str:
    """For a pronoun, or at the end. Nothing where the last question was repeated, as after "and the 300?"."""
    reference, referents = reference_in(question), filter(None, (topic.subject, topic.name, topic.answered))
    for each in referents:
        if rewritten == (substituted(question, reference, each) if reference else qualified(question, each)):
            return each
    return ""


def is_plain_exchange(question: str, topic: Topic) -> bool:
    """Word order shows the subject of a short question, and not that of loose talk."""
    return all(
        len(text.split()) <= _PLAIN_WORDS and not _BREAK.search(text) for text in (question, topic.question)
    )


def substituted(question: str, reference: Reference, referent: str) -> str:
    if noun := [word for word in (reference.noun or "").split() if not stems(word) <= stems(referent)]:
        referent = " ".join(["the", re.sub(r"(?i)^(?:the|an?) ", "", referent), *noun])
    elif reference.is_possessive:
        referent += "'" if referent.endswith("s") else "'s"
    return _replaced(question, reference.span, referent)


def qualified(question: str, subject: str) -> str:
    body = question.rstrip("?.! ")
    return f"{body} for {subject}{question[len(body) :].strip()[:1]}"


def _with_referent(question: str, reference: Reference, topic: Topic, fit: Fit) -> str:
    referents = [each for each in (topic.subject, topic.name) if each]
    if topic.answered:
        is_likelier = reference.is_person and topic.question.lower().startswith("who") and not topic.are_names
        referents.insert(0 if is_likelier else len(referents), topic.answered)
    if not referents:
        return question
    return substituted(question, reference, _fittest(referents, [fit(question, each) for each in referents]))


def _goes_on(question: str, topic: Topic, fit: Fit) -> bool:
    subject, own = topic.subject, phrases(question)
    if len(topic.subjects) > 2 or stems(subject) & stems(question) or any(phrase.is_name for phrase in own):
        return False
    here, anywhere = max(fit(question, each) for each in topic.subjects), fit(question, "")
    if any(map(is_introduced, own)):
        return here > 0 and here >= anywhere - _AS_GOOD
    return here >= _STILL_ON_TOPIC * anywhere


def _is_fragment(text: str) -> bool:
    asks = classes.WH_WORDS | classes.AUXILIARIES | classes.PERSONS - {"one"}
    return len(text.split()) <= _LONGEST_SWAP_WORDS and not any(t.word in asks for t in tokens_of(text))


def _swaps(fragment: str, topic: Topic) -> Iterator[str]:
    """The last question with the fragment in the place of each of its parts, the likeliest first."""
    last, parts = topic.question, phrases(topic.question)
    bare = re.sub(r"(?i)^the ", "", fragment)
    if YEAR.fullmatch(bare):
        yield YEAR.sub(bare, last, count=1) if YEAR.search(last) else qualified(last, bare)
        return
    yield from _in_its_place(fragment, last)
    families = {identifier.family for identifier in identifiers(bare)}
    yield from (_replaced(last, old.span, bare) for old in identifiers(last) if old.family in families)
    if bare.isdecimal():  # "the 300", after the XR-200
        for old in identifiers(last):
            yield _replaced(last, old.span, re.sub(r"\d+", bare, old.span.of(last), count=1))
    if (marked := _MARKED.fullmatch(bare)) and (old_mark := re.search(rf"(?i:{marked[1]}) {MARK}\b", last)):
        yield _replaced(last, Span(*old_mark.span()), bare)
    is_name = any(token.is_name for token in tokens_of(f"and {fragment}"))
    names = [span for part in parts if (span := name_in(part))]
    others = [part.span for part in parts if not part.is_name]
    alike = [part.span for part in parts if stems(part.noun) & stems(bare)]
    if is_name:
        yield from (_replaced(last, span, fragment) for span in (*alike, *names[::-1]))
        yield qualified(last, fragment)
        return
    yield from (_replaced(last, span, fragment) for span in alike)
    if topic.subjects and all(phrase.is_aspect or phrase.determiner for phrase in phrases(fragment)):
        about = f"What is {fragment if fragment != bare else f'the {bare}'} of {topic.subject}?"
        details = [part.span for part in parts[1:] if not stems(part.noun) & stems(topic.subject)]
        yield from (_replaced(last, span, fragment) for span in details)
        yield about
    yield from (_replaced(last, span, fragment) for span in (*others[::-1], *names[::-1]))
    yield qualified(last, fragment)


def _in_its_place(fragment: str, last: str) -> list[str]:
    """Of as many words that are the same or are spelt alike, as `--create` and `--clean` are."""
    new, old = fragment.split(), list(re.finditer(r"\S*[^\s?.!,]", last))

    def likeness(at: int) -> int:
        pairs = zip(new, (word[0] for word in old[at:]), strict=False)
        return sum(
            ours == theirs not in STOP_WORDS or _shape(ours) == _shape(theirs) != "a"
            for ours, theirs in pairs
        )

    starts = range(1, len(old) - len(new) + 1)  # the first word is a capital for its place alone
    best = max(map(likeness, starts), default=0)
    spans = (Span(old[at].start(), old[at + len(new) - 1].end()) for at in starts if likeness(at) == best > 0)
    return [text for span in spans if (text := _replaced(last, span, fragment)) != last]


def _shape(word: str) -> str:
    marked = re.sub(r"\d+", "0", re.sub("[A-Z]+", "A", re.sub("[a-z]+", "a", word)))
    return re.sub(r"(?:([_.-])a)+", r"\1a", marked)


def _fittest(options: list[str], fits: list[float]) -> str:
    return next(option for option, fit in zip(options, fits, strict=True) if fit >= max(fits) - _AS_GOOD)


def _replaced(text: str, span: Span, new: str) -> str:
    return text[: span.start] + new + text[span.end :]
