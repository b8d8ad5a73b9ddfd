"""From what a user typed to names and their entities, and from an entity to the name that is shown."""

from collections import Counter
from collections.abc import Iterable
from difflib import get_close_matches

from askance._errors import InputError
from askance._facts import StoredMention
from askance._store.library import Store
from askance._text.clean import one_line
from askance._text.name_keys import name_key
from askance._text.references import references

Spelling = tuple[str, str]  # a name as written, and its type

_LONGEST_NAME = 300
_SUGGESTIONS, _LIKENESS = 5, 0.75
_SAMPLED = 20  # passages that have a say in an entity's name
MOST_NAMES = 500
_VAGUE = ("other", "organization", "location", "code", "concept", "value")

_LONGEST_SEARCH = 300


def meanings(store: Store, name: str) -> list[int]:
    if found := store.graph.entities_named([name := _checked(name)]):
        return found[name]
    for reference in references(f" {name}") or references(f" section {name}"):
        if found := store.graph.entities_named([reference.name]):
            return found[reference.name]
    if not store.documents.count():
        raise InputError("The library is empty.\nAdd documents with `askance add PATH`.")
    near = "; ".join(_suggestions(store, name))
    remedy = f"Did you mean: {near}?" if near else "Look for its words with `askance search`."
    raise InputError(f"The graph has nothing called {name!r}.\n{remedy}")


def spellings(mentions: Iterable[StoredMention], entity: int) -> Counter[Spelling]:
    return Counter((mention.name, mention.type) for mention in mentions if mention.entity == entity)


def fullest(counts: Counter[Spelling]) -> Spelling:
    """The commonest spelling that is not a short form."""

    def rank(spelling: Spelling) -> tuple[bool, bool, int, int, Spelling]:
        name, type_ = spelling
        return (
            type_ != "term",
            " " in name_key(name) or type_ == "code",
            counts[spelling],
            len(name),
            spelling,
        )

    name, type_ = max(counts, key=rank)
    # A title gives a name and no type, and to the general schema a program is a firm or a place.
    types = [other for (_, other), _ in counts.most_common() if other not in ("name", "term")]
    return name, type_ if type_ == "term" else min(types, key=_VAGUE.__contains__, default=type_)


def shown_spelling(store: Store, entity: int) -> Spelling:
    passages = [passage for passage, _ in store.graph.passages_with(entity, _SAMPLED)]
    return fullest(spellings(store.graph.mentions(passages), entity))


def _checked(name: str) -> str:
    if len(name) > _LONGEST_NAME or not one_line(name):
        raise InputError(
            f"A name must have 1 to {_LONGEST_NAME} characters.\nName a part, a setting or a role."
        )
    return one_line(name)


def _suggestions(store: Store, name: str) -> list[str]:
    """Names that hold its words, and then those that are spelt much like it."""
    key = name_key(name)
    words = key.split()
    candidates = {name_key(each): each for each in store.graph.names_with([word[:3] for word in words])}
    holding = sorted((each for each in candidates if set(words) <= set(each.split())), key=len)
    close = get_close_matches(key, candidates, _SUGGESTIONS, cutoff=_LIKENESS)
    if not holding and not close:  # a misspelt part of a name
        parts = {word: each for each in candidates for word in each.split()}
        close = [parts[word] for word in get_close_matches(key, parts, _SUGGESTIONS, cutoff=_LIKENESS)]
    return [candidates[each] for each in dict.fromkeys([*holding, *close])][:_SUGGESTIONS]


def names_holding(store: Store, text: str, top: int) -> tuple[str, ...]:
    """One for each entity: the most mentioned first, figures last. Only `MOST_NAMES` are weighed."""
    if not 1 <= top <= MOST_NAMES:
        raise InputError(f"Cannot give {top} names.\nAsk for 1 to {MOST_NAMES}.")
    if len(text) > _LONGEST_SEARCH:
        raise InputError(f"A name has at most {_LONGEST_SEARCH} characters.\nLook for a part of it.")
    pieces = one_line(text).lower().split()
    # SQLite folds the case of ASCII alone, so it is given the longest stretch of that.
    stretches = "".join(each if each.isascii() else " " for each in " ".join(pieces)).split()
    candidates = store.graph.names_with([max(stretches, key=len, default="")])
    fitting = [name for name in candidates if all(piece in name.lower() for piece in pieces)]
    fitting.sort(key=lambda name: name.lower().split() != pieces)
    meanings = store.graph.entities_named(fitting[:MOST_NAMES])
    names = {entities[0]: name for name, entities in reversed(meanings.items())}

    def rank(entity: int) -> tuple[bool, bool, int, str]:
        name = names[entity].lower()
        return name.split() != pieces, not name[0].isalpha(), -store.graph.passage_count(entity), name

    return tuple(names[entity] for entity in sorted(names, key=rank)[:top])
