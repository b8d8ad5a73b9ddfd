"""The processes that peers.py times: `peer_jobs.py JOB FOLDER [CORPUS]`, on the texts in FOLDER/texts.json.

The peers are what a user would assemble without askance, from the same models. They run in an environment
of their own, so each job imports what it needs.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
EMBEDDER_AS_ONNX = "Xenova/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
READER = "deepset/tinyroberta-squad2"

_TOKEN_LIMIT, _RERANKED, _READ = 256, 8, 2


def add_with_askance(texts: list[str], folder: Path) -> None:
    from askance import Appliance

    input("ready\n")
    with Appliance.open(folder / "timed", pack="standard") as box:
        box.add(sys.argv[3])


def embed_with_askance(texts: list[str], folder: Path) -> None:
    from askance._models.pack import Pack
    from askance._places import pack_folder

    embedder = Pack(pack_folder("standard")).embedder
    embedder.passages(texts[:2])
    input("ready\n")
    embedder.passages(texts)


def embed_with_torch(texts: list[str], folder: Path) -> None:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(EMBEDDER, device="cpu")
    model.encode(texts[:2])
    input("ready\n")
    model.encode(texts, normalize_embeddings=True)


def embed_with_fastembed(texts: list[str], folder: Path) -> None:
    """With the batch size that suits it best, since it pads each batch and does not sort by length."""
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    source = ModelSource(hf=EMBEDDER_AS_ONNX)
    TextEmbedding.add_custom_model("same", PoolingType.MEAN, True, source, 384, "onnx/model.onnx")
    model = TextEmbedding("same")
    model.model.tokenizer.enable_truncation(_TOKEN_LIMIT)

    def seconds_for(some: list[str], batch_size: int) -> float:
        start = time.perf_counter()
        list(model.embed(some, batch_size=batch_size))
        return time.perf_counter() - start

    best = min((256, 32, 1), key=lambda size: seconds_for(texts[:64], size))
    input("ready\n")
    seconds_for(texts, best)


def answer_with_torch(texts: list[str], folder: Path) -> None:
    import torch
    from sentence_transformers import CrossEncoder, SentenceTransformer
    from transformers import AutoModelForQuestionAnswering, AutoTokenizer

    embedder, reranker = SentenceTransformer(EMBEDDER, device="cpu"), CrossEncoder(RERANKER, device="cpu")
    tokenizer, reader = (
        AutoTokenizer.from_pretrained(READER),
        AutoModelForQuestionAnswering.from_pretrained(READER),
    )
    vectors = np.load(folder / "vectors.npy")

    def read(question: str, text: str) -> tuple[float, Any]:
        inputs = tokenizer(question, text, truncation="only_second", max_length=384, return_tensors="pt")
        with torch.inference_mode():
            logits = reader(**inputs)
        scores = (logits.start_logits[0, :, None] + logits.end_logits[0, None, :]).triu()
        start, end = divmod(int(scores.argmax()), len(scores))
        return float(scores.max()), tokenizer.decode(inputs["input_ids"][0, start : end + 1])

    for line in sys.stdin:
        question = json.loads(line)["question"]
        likeness = np.einsum("ij,j->i", vectors, embedder.encode(question))
        nearest = [texts[at] for at in np.argsort(-likeness)[:_RERANKED]]
        order = np.argsort(-reranker.predict([(question, text) for text in nearest]))
        _, best = max(read(question, nearest[at]) for at in order[:_READ])
        print(json.dumps({"outcome": "answer", "answer": best}), flush=True)


if __name__ == "__main__":
    job, place = sys.argv[1], Path(sys.argv[2])
    passages = json.loads((place / "texts.json").read_text(encoding="utf-8"))
    globals()[job](passages, place)
    print("done", flush=True)
