"""Which of the sentences that were sent bear out a sentence of the reply.

Heuristics choose them. The reader then checks what each figure and name belongs to, the verifier that no
roles are swapped, and any entailment model that the rest follows. Without one, the wording must be close.
"""

import re
from collections.abc import Sequence

from askance._escalation.particulars import counts_in_words, is_misattributed, links, particulars
from askance._escalation.picks import Pick
from askance._models.pack import Pack
from askance._text.near_miss import near_miss
from askance._text.quantities import cell_text
from askance._text.sentences import NEGATION
from askance._text.terms import STOP_WORDS, roots, stem, stems, words

_CLAUSE_END = re.compile(r"[,;:(]\s|\b(?:but|unless|if|whereas|although|because)\b", re.IGNORECASE)
_LEAD_IN = re.compile(r"\A\W*(?:\d{1,2}[.)] |(?:yes|no)[,:] )?", re.IGNORECASE)
_FILLER = stems(
    """according excerpt quoted lines document says states mentions however therefore thus whereas
    both each additionally overall summary answer based provided given"""
)
_MOST_CITED, _MOST_RIVALS = 3, 2
_SCOPE = 4  # content words that a negation governs
_CONTRADICTED = -2  # the verifier's logit
_ENTAILED = 1  # the entailment model's


def support_for(sentence: str, sent: Sequence[Pick], pack: Pack) -> list[Pick]:
    """None, unless they have all of its figures, codes, names and links, with its sense."""
    claim = _LEAD_IN.sub("", sentence)
    # A sentence on a sibling may have the very number that the claim gives to the wrong model.
    eligible = [pick for pick in sent if not near_miss(claim, _with_context(pick))]
    if not links(sentence) <= {link for pick in sent for link in links(_with_context(pick))}:
        return []
    if copied := [pick for pick in eligible if words(pick.text) == words(claim) and claim in pick.text]:
        return copied[:1]
    if not (cited := _covering(claim, eligible)):
        return []
    rivals = [pick for pick in eligible if pick not in cited and stems(claim) & stems(pick.text)]
    rivals = sorted(rivals, key=lambda pick: -len(stems(claim) & stems(pick.text)))[:_MOST_RIVALS]
    if is_misattributed(claim, _as_text([*cited, *rivals]), pack.reader):
        return []
    is_comparable = len(cited) == 1 and cited[0].chunk.kind != "row"  # as the verifier was trained
    if is_comparable and pack.verifier.score(claim, cited[0].text) < _CONTRADICTED:
        return []
    if not (entailer := pack.entailer):
        return cited if _is_close(claim, cited) else []
    # A free rewording may also rest on a sentence with which it shares hardly a word.
    tries = [cited, [*cited, *rivals[:1]]] if rivals else [cited]
    return next((each for each in tries if entailer.score(_as_text(each), claim) > _ENTAILED), [])


def _covering(claim: str, picks: Sequence[Pick]) -> list[Pick]:
    """A few that have most of its words between them. None if they lack one of its particulars."""
    wanted, exact = stems(claim) - _FILLER, particulars(claim)
    held = {pick: _held_by(pick) for pick in picks}
    missing, cited = wanted | exact, list[Pick]()
    while picks and len(cited) < _MOST_CITED:
        best = max(picks, key=lambda p: (len(missing & held[p]), len(wanted & stems(p.text))))
        if not (gained := missing & held[best]) or (cited and len(gained) < 2 and not gained & exact):
            break
        cited.append(best)
        missing -= gained
    return [] if missing & exact else cited


def _is_close(claim: str, cited: Sequence[Pick]) -> bool:
    wanted = roots(" ".join(word for word in words(NEGATION.sub(" ", claim)) if stem(word) not in _FILLER))
    shared = wanted & roots(" ".join(map(_with_context, cited)))
    return len(shared) > len(wanted) / 2 and not _differs_in_negation(claim, cited)


def _differs_in_negation(claim: str, cited: Sequence[Pick]) -> bool:
    """Whether the claim denies what they do not, or has words that they deny and does not deny them."""
    ours, theirs = _denied(claim), [each for pick in cited for each in _denied(pick.text)]
    said = roots(NEGATION.sub(" ", claim))
    return any(not any(each & other for other in theirs) for each in ours) or any(
        each & said and not any(each & other for other in ours) for each in theirs
    )


def _denied(text: str) -> list[frozenset[str]]:
    """For each negation, the first content words after it in its clause, or else those before it."""
    scopes = []
    for clause in _CLAUSE_END.split(text):
        for found in NEGATION.finditer(clause):
            after = [word for word in words(clause[found.end() :]) if word not in STOP_WORDS]
            scopes.append(roots(" ".join(after[:_SCOPE]) or clause[: found.start()]))
    return scopes


def _held_by(pick: Pick) -> frozenset[str]:
    text = _with_context(pick)
    return stems(text) | particulars(text) | counts_in_words(text)


def _with_context(pick: Pick) -> str:
    return f"{pick.chunk.title}\n{pick.chunk.section or ''}\n{pick.text}"


def _as_text(picks: Sequence[Pick]) -> str:
    """In the documents' order, each under its headings."""
    parts, last = [], ""
    for pick in sorted(picks, key=lambda each: (each.chunk.id, each.span.start)):
        headings = ", ".join(dict.fromkeys(filter(None, (pick.chunk.title, pick.chunk.section))))
        parts.append(("" if headings == last else f"{headings}: ") + _as_prose(pick))
        last = headings
    return " ".join(parts)


def _as_prose(pick: Pick) -> str:
    """The models learnt from sentences, and not from rows."""
    row = pick.chunk
    if row.kind != "row" or len(row.cells) < 2:
        return pick.text
    first, *others = row.cells
    subject = cell_text(row, first)
    return " ".join(
        f"The {cell.header.partition(' (')[0]} of the {subject} is {cell_text(row, cell)}." for cell in others
    )
