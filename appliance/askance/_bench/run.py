"""One benchmark, in a library that is thrown away afterwards."""

import platform
import re
import statistics
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import chain, cycle, islice
from pathlib import Path

from askance._bench.answerer import Answerer
from askance._engine import Appliance
from askance._errors import InputError
from askance._models.pack import Pack
from askance._places import StrPath
from askance._runtime.workers import thread_budget
from askance._store.library import Library
from askance._values import Listener, Progress

_EMBEDDED = 300  # passages; fewer are repeated


@dataclass(frozen=True, kw_only=True)
class Figures:
    cpu: str
    threads: int
    pack: str
    passages: int
    tokens_per_passage: float
    embedded_per_second: float
    added_per_second: float
    questions: int
    answers: int
    cold_ms: float
    median_ms: float
    p95_ms: float
    peak_mb: float


def benchmark(paths: Sequence[StrPath], questions: Sequence[str], pack: Path, listener: Listener) -> Figures:
    with tempfile.TemporaryDirectory(prefix="askance-bench-") as folder:
        library = Path(folder)
        add_seconds, passages = timed_add(paths, library, pack, listener)
        if not passages:
            raise InputError("There is no text to time.\nName files that `askance add` can read.")
        texts = list(islice(cycle(passage_texts(library, _EMBEDDED)), _EMBEDDED))
        with closing(Pack(pack)) as models:
            tokens = statistics.fmean(len(models.embedder.token_offsets(text)) for text in texts)
            embed_seconds = timed_embedding(texts, models)
        with Answerer.of_library(library, pack) as answerer:
            answerer.ask(questions[0])
            for done, question in enumerate(questions, 1):
                answerer.ask(question)
                listener(Progress(task="Asking", done=done, total=len(questions)))
            cold, *warm = answerer.seconds
            return Figures(
                cpu=cpu_name(),
                threads=thread_budget(),
                pack=models.manifest.name,
                passages=passages,
                tokens_per_passage=round(tokens, 1),
                embedded_per_second=round(len(texts) / embed_seconds, 1),
                added_per_second=round(passages / add_seconds, 1),
                questions=len(warm),
                answers=sum(answerer.are_answers[1:]),
                cold_ms=round(1000 * cold, 1),
                median_ms=round(1000 * statistics.median(warm), 1),
                p95_ms=round(1000 * p95(warm), 1),
                peak_mb=round(answerer.peak_mb, 1),
            )


def timed_add(paths: Sequence[StrPath], library: Path, pack: Path, listener: Listener) -> tuple[float, int]:
    """Seconds, with the loading of the models, and how many passages the library then has."""
    start = time.perf_counter()
    with Appliance.open(library, pack=pack) as box:
        box.add(*paths, on_event=listener)
        return time.perf_counter() - start, box.status().passages


def timed_embedding(texts: Sequence[str], models: Pack) -> float:
    models.embedder.passages(texts[:2])
    start = time.perf_counter()
    models.embedder.passages(texts)
    return time.perf_counter() - start


def passage_texts(library: Path, count: int) -> list[str]:
    """As the embedder is given them."""
    with closing(Library(library)) as opened, opened.reading() as store:
        chunks = chain.from_iterable(store.documents.chunks_of(each.id) for each in store.documents.all())
        return [chunk.with_context for chunk in islice(chunks, count)]


def p95(values: Sequence[float]) -> float:
    return sorted(values)[-(-95 * len(values) // 100) - 1]


def cpu_name() -> str:
    with suppress(OSError):
        details = Path("/proc/cpuinfo").read_text()
        if name := re.search(r"^model name\s*: (.+)", details, re.MULTILINE):
            best = (kind for kind in ("avx512_vnni", "avx_vnni", "avx512f", "avx2") if f" {kind}" in details)
            return ", ".join([name[1], *islice(best, 1)])
    return platform.processor() or platform.machine()
