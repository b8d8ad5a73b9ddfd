"""A tokenizer and its graph: text in, raw outputs out, and never a token dropped."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tokenizers import Tokenizer

from askance._models.manifest import GRAPH, TOKENIZER, ModelCard
from askance._runtime.session import Floats, Inputs, Session


@dataclass(frozen=True)
class Tokens:
    """Token ids, and the characters of the text that each stands for."""

    ids: list[int]
    offsets: list[tuple[int, int]]


class Encoder:
    def __init__(self, folder: Path, card: ModelCard, tokenizer: Tokenizer | None = None) -> None:
        self.card = card
        self._folder = folder
        self._tokenizer = tokenizer or tokenizer_in(folder)
        self._single = _Template(self._tokenizer, texts=1)
        self._pair = _Template(self._tokenizer, texts=2)

    def tokens(self, text: str) -> Tokens:
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        return Tokens(encoding.ids, encoding.offsets)

    def room(self, beside: Sequence[int] | None = None) -> int:
        """How many tokens of text fit, alone or as the second of a pair."""
        if beside is None:
            return self.card.token_limit - self._single.special_count
        return self.card.token_limit - self._pair.special_count - len(beside)

    def question_ids(self, question: str) -> list[int]:
        """A question may take half of a pair. Only its end is kept of one longer than that."""
        return self.tokens(question).ids[-(self.card.token_limit // 2) :]

    def run(
        self, *texts: Sequence[int], marks: Mapping[str, list[int]] | None = None
    ) -> tuple[list[Floats], int]:
        """The outputs for one text or a pair, and the position at which the last text begins.

        `marks` are further inputs, with a number for each token of the last text.
        """
        inputs, start = self.inputs(*texts, marks=marks)
        return self._outputs(inputs), start

    def inputs(
        self, *texts: Sequence[int], marks: Mapping[str, list[int]] | None = None
    ) -> tuple[Inputs, int]:
        ids, types, start = (self._single if len(texts) == 1 else self._pair).fill(texts)
        inputs = {"input_ids": ids, "token_type_ids": types, "attention_mask": [1] * len(ids)}
        for name, values in (marks or {}).items():
            inputs[name] = [0] * start + values + [0] * (len(ids) - start - len(values))
        return inputs, start

    def _outputs(self, inputs: Inputs) -> list[Floats]:
        return self._session.run(inputs)

    @cached_property
    def _session(self) -> Session:
        return Session(self._folder / GRAPH)


def tokenizer_in(folder: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True  # "[SEP]" in a document is just text
    return tokenizer


def windows(length: int, room: int) -> list[slice]:
    """Slices of at most `room` that cover `length` tokens, overlapping by a quarter or more."""
    step = room - room // 4
    return [slice(start, start + room) for start in (*range(0, length - room, step), max(0, length - room))]


class _Template:
    """The special tokens around one or two texts, as this tokenizer places them.

    Assembling ids here avoids the tokenizer's own windowing, which panics on a long question.
    """

    def __init__(self, tokenizer: Tokenizer, texts: int) -> None:
        example = tokenizer.encode(*["a"] * texts)
        self._slots = list(zip(example.ids, example.type_ids, example.special_tokens_mask, strict=True))
        self.special_count: int = sum(example.special_tokens_mask)

    def fill(self, texts: Sequence[Sequence[int]]) -> tuple[list[int], list[int], int]:
        ids: list[int] = []
        types: list[int] = []
        remaining, start = iter(texts), 0
        for token, token_type, is_special in self._slots:
            part = [token] if is_special else next(remaining)
            start = start if is_special else len(ids)
            ids += part
            types += [token_type] * len(part)
        return ids, types, start
