"""Which of the sentences that were sent bear out a sentence of the reply. Heuristics, then the verifier."""

import re
from collections.abc import Sequence

from askance._chunk import Span
from askance._language.identifiers import identifiers_and_parts
from askance._language.quantities import with_unit
from askance._language.terms import stems
from askance._models.pairs import PairScorer
from askance._qa.near_miss import near_miss
from askance._writing.picks import Pick

NEGATION = re.compile(
    r"\b(?:not(?! only)|no|never|cannot|none|neither|nor|without|avoid)\b|n['’]t\b", re.IGNORECASE
)

_NUMBER = re.compile(r"(?<![\w.,])(?<![^\W\d]-)\d+(?:[.,]\d+)*")
_NAME = re.compile(r"(?<=[\w,;] )[A-Z][^\W\d]+")
_LEAD_IN = re.compile(r"\A\W*(?:\d{1,2}[.)] |(?:yes|no)[,:] )?", re.IGNORECASE)
_FILLER = stems(
    """according excerpt quoted lines document says states mentions however therefore thus whereas
    both each additionally overall summary answer based provided given"""
)
_MOST_CITED = 3
_ENOUGH = 0.7  # of the sentence's content words
_CONTRADICTED = -2  # the verifier's logit


def support_for(sentence: str, sent: Sequence[Pick], verifier: PairScorer | None) -> list[Pick]:
    """None, unless they have most of its words and all of its numbers, codes and names, with its sense."""
    claim = _LEAD_IN.sub("", sentence)
    wanted, exact = stems(claim) - _FILLER, _particulars(claim)
    held = {pick: stems(_with_context(pick)) | _particulars(_with_context(pick)) for pick in sent}
    missing, cited = wanted | exact, list[Pick]()
    # A sentence on a sibling may have the very number that the claim gives to the wrong model.
    eligible = [pick for pick in sent if not near_miss(claim, _with_context(pick))]
    while eligible and len(cited) < _MOST_CITED:
        best = max(eligible, key=lambda p: (len(missing & held[p]), len(wanted & stems(p.text))))
        if not (gained := missing & held[best]) or (cited and len(gained) < 2 and not gained & exact):
            break
        cited.append(best)
        missing -= gained
    if not cited or missing & exact or len(wanted - missing) < _ENOUGH * len(wanted):
        return []
    if bool(NEGATION.search(claim)) not in {bool(NEGATION.search(pick.text)) for pick in cited}:
        return []
    is_comparable = len(cited) == 1 and cited[0].chunk.kind != "row"  # as the verifier was trained
    return (
        [] if verifier and is_comparable and verifier.score(claim, cited[0].text) < _CONTRADICTED else cited
    )


def _with_context(pick: Pick) -> str:
    return f"{pick.chunk.title}\n{pick.chunk.section or ''}\n{pick.text}"


def _particulars(text: str) -> set[str]:
    """What must match exactly: codes, names, numbers, and their units, which a column's header may hold."""
    found = {f"#{each.key}" for each in identifiers_and_parts(text) if each.family}
    found |= stems(" ".join(_NAME.findall(text)))
    for number in _NUMBER.finditer(text):
        unit = text[number.end() : with_unit(text, Span(*number.span())).end]
        is_negative = re.search(r"(?<![\w.])[-−]\Z", text[max(0, number.start() - 2) : number.start()])
        found |= {f"={'-' if is_negative else ''}{number[0].replace(',', '')}", *stems(unit)}
    return found
