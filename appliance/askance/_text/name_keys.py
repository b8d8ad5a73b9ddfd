"""When two spellings are one name, whose key's hash is its entity's id, and how alike two others are."""

import hashlib
import re
import unicodedata
from functools import lru_cache

from askance._text.terms import STOP_WORDS

_PARENTHESIS = re.compile(r"(?<=[^\s(])\s?\([^()]*\)\s*\Z")
_SILENT = re.compile(r"['’]s\Z|['’\u0300-\u036f]|(?<=\d),(?=\d{3}(?!\d))")
_PIECE = re.compile(r"\d+(?:\.\d+)*\+*|[^\W\d_]+[+#]*|(?<= )[+-]\Z")  # "Main +" is not "Main -"
_RAISED = re.compile(r"(?<=\d)[⁰¹²³⁴-⁹⁻]+")  # folded, 10⁶ would be 106
_LEADING_ZEROS = re.compile(r"\A0+(?=\d)")
_UNMARKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "&": " and "})
ALIKE = 0.5

_SUFFIXES = ("jr", "sr", "ii", "iii")


def without_parenthesis(name: str) -> str:
    """The `Lipstick` of `Lipstick (1960 film)`."""
    return _PARENTHESIS.sub("", name)


@lru_cache(maxsize=2**14)
def name_key(name: str) -> str:
    """Blind to case, accents, punctuation and a leading "the". `XR200` meets `XR-200`, and `U.S.` `US`."""
    folded = (
        unicodedata.normalize("NFKD", _RAISED.sub(r"^\g<0>", without_parenthesis(name)))
        .casefold()
        .translate(_UNMARKED)
    )
    pieces = _PIECE.findall(_SILENT.sub("", folded))
    key, follows_initial = "", False
    for piece in pieces[len(pieces) > 1 and pieces[0] == "the" :]:
        is_initial = len(piece) == 1 and piece.isalpha()
        key += ("" if is_initial and follows_initial else " ") + _LEADING_ZEROS.sub("", piece)
        follows_initial = is_initial
    return key.lstrip() or name


def name_id(name: str, document: str = "") -> int:
    """With a `document`, the id of a name that means something only there, such as "the Supplier"."""
    return _hashed(f"{name_key(name)}\n{document}")


def amount_id(amount: str) -> int:
    """Signs and case count here: `-5 mW` is not `5 MW`."""
    return _hashed(
        "".join(unicodedata.normalize("NFKC", _RAISED.sub(r"^\g<0>", amount)).replace("−", "-").split())
    )


def _hashed(key: str) -> int:
    """The same in any library and any order of adding, and it puts no word into an index."""
    return int.from_bytes(hashlib.blake2b(key.encode(errors="replace"), digest_size=8).digest()) >> 1


@lru_cache(maxsize=2**12)
def name_words(name: str) -> tuple[str, ...]:
    """Without initials and small words, which come and go."""
    every = name_key(name).split()
    return tuple(w for w in every if w.isdigit() or (w[1:] and w not in STOP_WORDS and w not in _SUFFIXES))


def likeness(one: str, other: str) -> float:
    """A heuristic: the share of their words that they share. Another number makes another thing."""
    first, second = name_words(one), name_words(other)
    ours, theirs = set(first), set(second)
    if ours.isdisjoint(theirs) or all(any(map(str.isdigit, own)) for own in (ours - theirs, theirs - ours)):
        return 0
    may_be_short_for = first[-1] == second[-1] and one[0] == other[0]  # Tim Story, for Timothy Kevin Story
    return max(2 * len(ours & theirs) / (len(ours) + len(theirs)), ALIKE * may_be_short_for)


def share_named(name: str, text: str) -> float:
    """How much of a name stands in a text."""
    own = set(name_words(name))
    return len(own.intersection(name_words(f"{text} ."))) / max(len(own), 1)
