"""How labels such as titles or headings differ, and what to call the difference. Heuristics."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from askance._text.identifiers import identifiers
from askance._text.phrases import MARK, YEAR, Token, tokens_of
from askance._text.word_classes import FUNCTION_WORDS, PAPERWORK

_DEFINED = re.compile(r"\b(?:The|This) ([a-z]+) is an? ")


@dataclass(frozen=True)
class Facet:
    """One of `values` for each thing to be told apart. `noun` says what they are: "pump", "year"."""

    noun: str
    values: tuple[str, ...]


class Labels:
    """`openings` are the first lines of the labelled documents, which may say what kind of thing each is."""

    def __init__(self, texts: Sequence[str], openings: Sequence[str]) -> None:
        self._texts, self._openings = texts, openings
        self._tokens = [[token for token in tokens_of(text) if token.text[0].isalnum()] for text in texts]
        self._shared = set.intersection(*({token.word for token in each} for each in self._tokens))
        self._own = [[token for token in each if token.word not in self._shared] for each in self._tokens]

    def facets(self) -> Iterator[Facet]:
        """Each model, year or revision by which they differ; then the other words; then all together."""
        years = self._first_that(YEAR.fullmatch)
        marks = self._first_that(re.compile(MARK).fullmatch)
        models = self._first_that(identifiers)
        if models:
            yield Facet(self._kind(models[0]) or "model", tuple(model.text for model in models))
        if years:
            yield Facet("year", tuple(year.text for year in years))
        if marks:
            yield self._marked(marks)
        typed = [{each[at] for each in (years, marks, models) if each} for at in range(len(self._texts))]
        telling = [
            [t for t in own if t in known or (t.is_content and t.word not in PAPERWORK)]
            for own, known in zip(self._own, typed, strict=True)
        ]
        others = [[t for t in each if t not in known] for each, known in zip(telling, typed, strict=True)]
        for words in (others, telling):
            if all(words) and self._shared - FUNCTION_WORDS:  # labels with nothing in common stay whole
                yield Facet(self._kind(words[0][-1]) or "one", self._spanning(words))
        yield Facet("one", tuple(self._texts))

    def _first_that(self, test: Callable[[str], object]) -> list[Token]:
        """One word of each label, or none at all."""
        found = [token for own in self._own for token in [t for t in own if test(t.text)][:1]]
        return found if len(found) == len(self._own) else []

    def _marked(self, marks: list[Token]) -> Facet:
        pairs = [
            each[max(each.index(m) - 1, 0) : each.index(m) + 1]
            for each, m in zip(self._tokens, marks, strict=True)
        ]
        leads = {pair[0].word for pair in pairs}
        if len(leads) == 1 and min(leads).isalpha():
            return Facet(min(leads), self._spanning(pairs))
        return Facet("version", tuple(mark.text for mark in marks))

    def _spanning(self, words: Sequence[Sequence[Token]]) -> tuple[str, ...]:
        parts = (text[w[0].span.start : w[-1].span.end] for text, w in zip(self._texts, words, strict=True))
        return tuple(part + ")" * (part.count("(") > part.count(")")) for part in parts)

    def _kind(self, name: Token) -> str | None:
        """The `oven` of "DK-40 oven manual" or "Oven DK-40", or of documents that begin "The oven is a"."""
        label = self._tokens[0]
        at, run = label.index(name), [name]
        for token in label[at + 1 :]:
            if not self._is_common_noun(token) or token.span.start - run[-1].span.end > 1:
                break
            run.append(token)
        before = [t for t in label[max(at - 1, 0) : at] if self._is_common_noun(t) and identifiers(name.text)]
        if nouns := run[1:][-2:] or before:
            return " ".join(token.word for token in nouns)
        return min(set.intersection(*(set(_DEFINED.findall(text)) for text in self._openings)), default=None)

    def _is_common_noun(self, token: Token) -> bool:
        in_lower_case = re.compile(rf"\b{re.escape(token.word)}\b")
        is_plain = token.word in self._shared - PAPERWORK and token.is_content and token.text.isalpha()
        return is_plain and any(map(in_lower_case.search, (token.text, *self._openings)))
