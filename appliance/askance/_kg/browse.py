"""Names to choose from, for someone who does not know what the graph holds."""

from askance._errors import InputError
from askance._store.library import Store
from askance._text.clean import one_line

MOST_NAMES = 500

_LONGEST_SEARCH = 300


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
