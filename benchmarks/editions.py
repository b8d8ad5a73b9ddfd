"""Two editions of the same documents, in `old` and `new`, asked about the figures that changed."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from bench import Bench, Figures

from askance import Abstention, Answer, Appliance, Outcome
from askance._text.sentences import sentences

_FIGURE = re.compile(r"\b\d+(?:[.,]\d+)*\b")
_WORDS = range(6, 41)  # of a sentence, figures apart


def editions(bench: Bench) -> Figures:
    """`unlinked` is the same run after the user has said that no document is an edition of another."""
    with TemporaryDirectory() as library, Appliance.open(library) as box:
        box.add(bench.folder)
        documents = box.documents()
        older = {each.id for each in documents if Path(each.id).parent.name == "old"}
        pairs = [(old, str(bench.folder / "new" / Path(old).name)) for old in sorted(older)]
        questions = [each for old, new in pairs for each in _changed(box, old, new)][: bench.limit]
        replaced = {(each.id, each.superseded_by) for each in documents}
        linked = Counter(_kind(box.ask(each, cache=False), older) for each in questions)
        for old, _ in pairs:
            box.supersede(old, by=None)
        unlinked = Counter(_kind(box.ask(each, cache=False), older) for each in questions)
    return {
        "pairs": len(pairs),
        "ordered": len(replaced.intersection(pairs)),
        "n": len(questions),
        **{kind: linked[kind] for kind in ("current", "flagged", "withdrawn")},
        "withdrawn_unlinked": unlinked["withdrawn"],
    }


def _changed(box: Appliance, old: str, new: str) -> Iterator[str]:
    """The words of each sentence that is in both editions, with other figures."""
    before, after = _figures_by_wording(box.show(old)), _figures_by_wording(box.show(new))
    return (wording for wording, figures in before.items() if after.get(wording, figures) != figures)


def _figures_by_wording(text: str) -> dict[str, list[str]]:
    every = (sentence.of(text) for sentence in sentences(text))
    worded = ((re.findall(r"[^\W\d_][\w'’/-]*", _FIGURE.sub(" ", each)), each) for each in every)
    return {
        " ".join(words): _FIGURE.findall(sentence)
        for words, sentence in worded
        if len(words) in _WORDS and sentence.endswith(".")
    }


def _kind(outcome: Outcome, older: set[str]) -> str | None:
    """Which editions an answer or an excerpt quotes. An old one is `withdrawn` if nothing says so."""
    if isinstance(outcome, Answer):
        quoted = {citation.document for citation in outcome.citations}
    elif isinstance(outcome, Abstention) and outcome.excerpt:
        quoted = {outcome.excerpt.document}
    else:
        return None
    is_flagged = "in force" in (outcome.reason or "")
    return "current" if older.isdisjoint(quoted) else "flagged" if is_flagged else "withdrawn"
