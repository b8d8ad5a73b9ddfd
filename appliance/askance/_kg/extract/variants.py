"""Other ways in which a name may be written. Heuristics over its words."""

import re
from collections.abc import Iterator
from itertools import combinations

from askance._kg.extract.capitals import PARTICLES
from askance._kg.extract.figures import codes
from askance._kg.extract.reading import Name

_LEGAL_FORM = re.compile(
    r",? (?:Inc|Ltd|Limited|LLC|LLP|[Pp]lc|PLC|Corp|GmbH|AG|Oyj?|AB|S\.?A|[BN]\.?V)\.?\Z"
)
_HONOUR = re.compile(r"\A(?:(?:Sir|Dame|Dr|Prof|Professor|Rev|General|Captain|Colonel|Admiral)\.? )+")
_NICKNAME = re.compile(r" ?[\"“(] ?([^\"“”()]+?) ?[\"”)] ?")
_LETTERS_AFTER = re.compile(r"(?: (?![IVX]+\b)[A-Z][A-Za-z]{0,2}[A-Z])+\Z")  # "OBE"
_NOT_A_SURNAME = re.compile(r"[IVX]+|[JS]r\.?|.*\d.*")
_TELLING_CODE = re.compile(r"[A-Za-z]{2,}\W?\d{2,}\w*")
_MOST_NAMES = 5
_FAMILIAR = dict(
    pair.split(":")
    for pair in """Alexander:Alex Andrew:Andy Anthony:Tony Benjamin:Ben Charles:Charlie Christopher:Chris
    Daniel:Dan David:Dave Donald:Don Douglas:Doug Edward:Ed Elizabeth:Liz Frederick:Fred Gregory:Greg
    James:Jim Jeffrey:Jeff Jonathan:Jon Joseph:Joe Katherine:Kate Kenneth:Ken Lawrence:Larry Matthew:Matt
    Michael:Mike Nicholas:Nick Patrick:Pat Peter:Pete Philip:Phil Raymond:Ray Richard:Rick Robert:Bob
    Ronald:Ron Samuel:Sam Stephen:Steve Steven:Steve Thomas:Tom Timothy:Tim William:Bill""".split()  # noqa: SIM905
)


def plain_name(name: Name) -> str:
    """The name that identifies it: a make adds nothing to a code such as `XR-200`, but does to `A4`."""
    make, _, last = name.text.rpartition(" ")
    is_coded = make and len(make.split()) <= 2 and _TELLING_CODE.fullmatch(last) and codes(last)
    return last if is_coded and name.type not in ("code", "value", "item") else name.text


def sure_variants(name: Name, *, is_subject: bool) -> Iterator[str]:
    """Without a legal form or a middle initial. A middle name goes only where a biography gives it."""
    if (bare := _LEGAL_FORM.sub("", name.text)) != name.text:
        yield bare
    elif len(words := _personal_words(name)) > 1:
        first, *middle, last = words
        if all(len(word.rstrip(".")) == 1 for word in middle) and len(first.rstrip(".")) > 1:
            yield f"{first} {last}"
        elif is_subject and name.type == "person":
            yield " ".join(words)
            yield " ".join([first, *(word[0] for word in middle), last])
            if len(first.rstrip(".")) > 1:
                yield f"{first} {last}"
        if name.type == "person" and (nickname := _NICKNAME.search(name.text)):
            yield f"{nickname[1]} {last}"


def loose_variants(name: Name) -> Iterator[str]:
    """What a passage's subject might be called, though so might something else."""
    yield from (name.text.split(mark)[0] for mark in (",", ":", " or "))
    yield from (span.of(name.text) for span in codes(name.text))
    if name.type != "person":
        return
    before, comma, rank = name.text.partition(",")
    words = _NICKNAME.sub(" ", _HONOUR.sub("", _LETTERS_AFTER.sub("", before))).split()
    for count in range(2, len(words) + 1) if len(words) <= _MOST_NAMES else ():
        for kept in combinations(words, count):
            if kept[0] not in PARTICLES and kept[-1] not in PARTICLES:
                yield from (" ".join(kept), " ".join(kept) + comma + rank)
                if kept[0] in _FAMILIAR:
                    yield " ".join([_FAMILIAR[kept[0]], *kept[1:]])


def short_forms(name: Name) -> list[str]:
    """What its own document may go on to call it: a person's first or last name, a firm's first word."""
    words = _personal_words(name)
    if name.type == "organization":
        words = name.text.removeprefix("The ").split()
        return words[:1] if len(words) > 1 else []
    return [words[0], words[-1]] if len(words) > 1 else []


def _personal_words(name: Name) -> list[str]:
    """None unless it is given names and a surname, as "Albert of Prussia" and "Henry VIII" are not."""
    if name.type not in ("person", "name"):
        return []
    words = _NICKNAME.sub(" ", _HONOUR.sub("", _LETTERS_AFTER.sub("", name.text.split(",")[0]))).split()
    is_plain = words and not PARTICLES.intersection(words) and not _NOT_A_SURNAME.fullmatch(words[-1])
    return words if is_plain else []
