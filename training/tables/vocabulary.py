"""A fixed vector for each common word: the embedder's own for that word alone, cut to fewer dimensions."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

from askance._tables.table import words_of

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"

_OF_THE_EMBEDDER = 13_000  # its commonest whole words
_FEWEST_USES = 2  # of any other word
_DIMENSIONS = 96
_BATCH = 512


def distil(texts: Iterable[str]) -> tuple[list[str], NDArray[np.int8]]:
    """The words that these texts use most come first."""
    tokenizer, model = AutoTokenizer.from_pretrained(EMBEDDER), AutoModel.from_pretrained(EMBEDDER).eval()
    uses = Counter(word for text in texts for word in set(words_of(text)) if not word[0].isdigit())
    pieces = sorted(tokenizer.vocab, key=tokenizer.vocab.get)
    whole = [piece for piece in pieces if piece.isascii() and piece.isalpha()][:_OF_THE_EMBEDDER]
    used = [word for word, count in uses.most_common() if count >= _FEWEST_USES and word.isascii()]
    words = list(dict.fromkeys(used + whole))
    with torch.no_grad():
        batches = (words[at : at + _BATCH] for at in range(0, len(words), _BATCH))
        inputs = (tokenizer(batch, padding=True, return_tensors="pt") for batch in batches)
        sums = [(model(**each)[0] * each["attention_mask"][..., None]).sum(1) for each in inputs]
    vectors = torch.nn.functional.normalize(torch.cat(sums)).numpy()
    vectors -= vectors.mean(axis=0)
    _, axes = np.linalg.eigh(vectors.T @ vectors)
    reduced = vectors @ axes[:, -_DIMENSIONS:]
    return words, np.round(reduced / np.abs(reduced).max(axis=1, keepdims=True) * 63).astype(np.int8)
