"""What a reply to a clarifying question means. Heuristics."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from askance._dialogue.prompts import Prompt
from askance._dialogue.references import is_vague
from askance._text import word_classes as classes
from askance._text.identifiers import identifiers
from askance._text.phrases import tokens_of
from askance._text.terms import stem

_ALL = re.compile(
    r"\b(?:all|both|each|every|everything|either|any|whichever|no idea"
    r"|(?:do ?n.?t|not) (?:know|sure|mind|care))\b",
    re.IGNORECASE,
)
_NONE = re.compile(
    r"\W*(?:no|none|neither|never ?mind|cancel|another|other)(?: (?:of|one|them|these|those))*\W*",
    re.IGNORECASE,
)
_EXCLUDED = re.compile(
    r"\b(?:not(?! sure)|except|other than|rather than)\b([^,;.]*?)(?=\bbut\b|[,;]|\.\s|$)", re.IGNORECASE
)
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
_POSITION = re.compile(
    rf"(?:the |option |number |no\.? ?|#)*"
    rf"(\d(?:st|nd|rd|th)?|last|latter|former|{'|'.join(_ORDINALS)})(?: one| option)?[.)!]?"
)
_LEAD_IN = re.compile(
    r"(?:(?:oh|sorry|well|yes|no|actually|ok|okay)\b\W*)*"
    r"(?:(?:i mean[t]?|i(?:['’]m| am| was) (?:asking|talking) about"
    r"|it(?:['’]s| is)|i have|what about|for|about) )?",
    re.IGNORECASE,
)
_ASKS = classes.WH_WORDS | classes.AUXILIARIES | {"tell", "show", "list", "explain", "describe"}
_ENDS_IN_A = re.compile(r"\ba\W*\Z", re.IGNORECASE)
_SHORTEST_PREFIX = 4


@dataclass(frozen=True)
class Reply:
    """The options that it leaves, or else its own `words`. With neither, the user wants none of them."""

    picks: tuple[str, ...] = ()
    wants_each: bool = False
    words: str = ""


def is_new_question(text: str, prompt: Prompt) -> bool:
    if prompt == Prompt():  # whatever answers "what is your question about" is the question
        return not is_vague(text)
    offered = _keys(" ".join([prompt.noun or "", *prompt.options]))
    tokens = tokens_of(_without_lead_in(text))
    news = [token for token in tokens if token.is_content and not _keys(token.text) & offered]
    starts = [
        t
        for at, t in enumerate(tokens)
        if not at or tokens[at - 1].text in ",.:;!" or tokens[at - 1].word == "and"
    ]
    if news and any(token.word in _ASKS for token in starts) and len(tokens) > 2:
        return not _ALL.search(text) or len(news) > 1
    is_keywords = all(token.is_content or not token.text[0].isalnum() for token in tokens)
    return (
        bool(prompt.options) and len(news) > 1 and (text.endswith("?") or (is_keywords and len(tokens) > 2))
    )


def understand(text: str, options: Sequence[str]) -> Reply:
    if _NONE.fullmatch(text):
        return Reply()
    wanted, unwanted = _EXCLUDED.sub(" ", text), " ".join(_EXCLUDED.findall(text))
    excluded = _named(unwanted, options)
    allowed = [option for option in options if option not in excluded]
    named = {option: keys for option, keys in _named(wanted, options).items() if option in allowed}
    position = _position(text, len(options))
    if named and not (position is not None and re.search(r"option|number|#", text)):
        return Reply(tuple(named), len(set(named.values())) > 1 or bool(_ALL.search(text)))
    if position is not None:
        return Reply((options[position],))
    if options and allowed and (_ALL.search(text) or len(allowed) < len(options)):
        return Reply(tuple(allowed), bool(_ALL.search(text)))
    return Reply(words=_without_lead_in(text).rstrip("?.! ") or text)


def _named(text: str, options: Sequence[str]) -> dict[str, frozenset[str]]:
    """Each option that the text singles out, with the words that do so."""
    said, own = _keys(text), [_keys(option) for option in options]
    shared = frozenset.intersection(*own) if own else frozenset()
    # Among options that are identifiers, one is taken whole: XR-400 is not XR-200, although both have an XR.
    if any(map(identifiers, options)):
        for identifier in identifiers(text):
            said -= _keys(identifier.span.of(text)) - {identifier.key}
    hits = [frozenset(k for k in keys - shared if any(_begins(word, k) for word in said)) for keys in own]
    return {
        o: mine
        for o, mine in zip(options, hits, strict=True)
        if mine and not any(mine < other for other in hits)
    }


def _begins(said: str, key: str) -> bool:
    return said == key or (key.isalpha() and len(said) >= _SHORTEST_PREFIX and key.startswith(said))


def _keys(text: str) -> frozenset[str]:
    """Words, numbers and identifiers, so that `lm50`, `LM 50` and `50` each meet `LM-50`."""
    tokens = tokens_of(text)
    kept = [token for token in tokens if token.is_content]
    # "A" names a revision where it ends the text or is a capital, and is an article elsewhere.
    kept += [token for token in tokens if token.text[0].isalnum()][-1:] if _ENDS_IN_A.search(text) else []
    parts = (part for token in kept for part in re.findall(r"[^\W\d_]+|\d+(?:\.\d+)*", token.word))
    return frozenset(
        (*(stem(part) if part.isalpha() else part for part in parts), *(i.key for i in identifiers(text)))
    )


def _position(text: str, count: int) -> int | None:
    if not (found := _POSITION.fullmatch(text.lower().removesuffix(", please").removesuffix(" please"))):
        return None
    places = {"former": 1, "last": count, "latter": count} | {
        word: at for at, word in enumerate(_ORDINALS, 1)
    }
    place = int(found[1][0]) if found[1][0].isdigit() else places[found[1]]
    return place - 1 if 1 <= place <= count else None


def _without_lead_in(text: str) -> str:
    lead_in = _LEAD_IN.match(text)
    return text[lead_in.end() if lead_in else 0 :]
