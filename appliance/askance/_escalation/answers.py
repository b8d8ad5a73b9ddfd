"""Answers that are more than one quote: chosen sentences, and a remote model's text with its citations."""

import re
from collections.abc import Sequence
from dataclasses import replace

from askance._escalation.particulars import links
from askance._escalation.picks import Pick
from askance._escalation.support import support_for
from askance._models.pack import Pack
from askance._text.citations import cite
from askance._text.clean import clean
from askance._text.sentences import sentences
from askance._text.terms import stems
from askance._values import Answer, Outcome

UNSUPPORTED = "[unsupported]"

OWN_CITATION = re.compile(r" ?\[\d{1,3}\]")  # only a checked one may look like that


def of_sentences(picks: Sequence[Pick], local: Outcome) -> Answer:
    return _answer("\n".join(f"{pick.text} [{number}]" for number, pick in enumerate(picks, 1)), picks, local)


def of_reply(reply: str, sent: Sequence[Pick], pack: Pack, local: Outcome) -> tuple[Answer, list[Pick], int]:
    """Each sentence gets its citations' numbers, or a mark. Also gives the cited, and a count of marks."""
    text, cited = OWN_CITATION.sub("", clean(reply)).strip(), list[Pick]()
    parts, at, unsupported = [], 0, 0
    for span in sentences(text):
        parts.append(text[at : (at := span.end)])
        if stems(span.of(text)) or links(span.of(text)):
            support = support_for(span.of(text), sent, pack)
            cited += [pick for pick in support if pick not in cited]
            parts.append(f" {''.join(f'[{cited.index(pick) + 1}]' for pick in support) or UNSUPPORTED}")
            unsupported += not support
    return replace(_answer("".join(parts), cited, local), by="remote"), cited, unsupported


def _answer(text: str, picks: Sequence[Pick], local: Outcome) -> Answer:
    """The gate was calibrated on neither kind, so there is no confidence."""
    return Answer(
        answer=text,
        citations=tuple(cite(pick.chunk, pick.span) for pick in picks),
        question=local.question,
        guess=local.guess,
        confidence=None,
        passages=local.passages,
        ms=local.ms,
    )
