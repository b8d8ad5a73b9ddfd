"""How much of a question's own wording a text has. Rare words count for more."""

import math
from collections.abc import Callable, Container
from itertools import pairwise

from askance._text.sentences import sentences
from askance._text.terms import STOP_WORDS, stem, stems, words


class Wording:
    def __init__(self, question: str, frequency: Callable[[str], int], passages: int) -> None:
        asked = words(question)
        self._pairs = set(pairwise(map(stem, asked)))
        counts = {word: frequency(word) for word in dict.fromkeys(asked) if word not in STOP_WORDS}
        rarity = {stem(word): math.log((passages + 1) / (count + 0.5)) for word, count in counts.items()}
        total = sum(rarity.values())
        self._weights = {term: value / total for term, value in rarity.items()}
        self.stems = frozenset(self._weights)

    def coverage(self, text: str) -> float:
        return self.share(stems(text))

    def share(self, held: Container[str]) -> float:
        """The same, for a text's stems."""
        return sum([weight for term, weight in self._weights.items() if term in held])

    def best_sentence_coverage(self, text: str) -> float:
        return max((self.coverage(sentence.of(text)) for sentence in sentences(text)), default=0)

    def phrasing(self, text: str) -> float:
        """The share of the question's adjacent words that are adjacent in the text too."""
        return len(self._pairs.intersection(pairwise(map(stem, words(text))))) / max(len(self._pairs), 1)

    def echo(self, text: str) -> float:
        """The share of the text that only repeats the question."""
        own = stems(text)
        return len(own & self.stems) / len(own) if own else 0
