"""The trained models' opinions of a quote: does it suffice, would another do better, is it a near miss?"""

import re
from dataclasses import dataclass

from askance._ask.draft import Draft
from askance._ask.retrieve import Retrieved
from askance._chunk import Chunk
from askance._language.sentences import sentences, statements
from askance._models.pack import Pack

_LONGEST_EVIDENCE, _LONGEST_SUBJECT = 600, 120  # characters
_PRONOUN = re.compile(r"(?:It|Its|They|Their|He|His|She|Her|This|These)\b")
_RIVALS = 3


@dataclass(frozen=True)
class Opinions:
    """Logits, where the pack has the model and it was asked."""

    critic: float | None
    rivals: list[float]  # the critic's, for other sentences of the same passage
    verifier: float | None


def opinions_of(draft: Draft, found: Retrieved, pack: Pack) -> Opinions:
    chunk, question = draft.candidate.chunk, found.question.text
    quote = chunk.text if draft.form == "procedure" else draft.quote  # with its heading
    critic, rivals, verifying = None, list[float](), iter(list[float]())
    # The verifier compares statements, and to a yes-or-no question the opposite one is an answer.
    if pack.verifier and chunk.kind != "row" and draft.form in ("value", "sentence"):
        verifying = pack.verifier.stream(question, [quote[:_LONGEST_EVIDENCE]])
    if pack.critic:
        others = [sentence.of(chunk.text) for sentence in statements(chunk.text) if sentence.end > chunk.body]
        others = sorted(
            (text for text in others if text not in quote), key=lambda text: -found.wording.coverage(text)
        )
        critic, *rivals = pack.critic.scores(
            question, [as_evidence(chunk, text) for text in (quote, *others[:_RIVALS])]
        )
    return Opinions(critic, rivals, next(verifying, None))


def as_evidence(chunk: Chunk, quote: str) -> str:
    """What the critic sees, in training as in use: the headings, what the quote refers to, and the quote."""
    before = chunk.text[: max(chunk.text.find(quote), 0)]
    earlier = [sentence.of(before) for sentence in sentences(before) if sentence.end > chunk.body]
    subject = ""
    if before.rstrip().endswith("?"):
        subject = sentences(before)[-1].of(before)
    elif _PRONOUN.match(quote):
        subject = next((sentence for sentence in reversed(earlier) if not _PRONOUN.match(sentence)), "")
    return "\n".join(filter(None, (chunk.context, subject[:_LONGEST_SUBJECT], quote[:_LONGEST_EVIDENCE])))
