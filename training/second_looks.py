"""An apparent error, as it is put to whoever judges it again.

If the text does answer, its `label` is appended to labels/second-looks.jsonl.
"""

from pathlib import Path

import msgspec
from labels import Label, letters
from questions import Asked, Layout

from askance._qa.select import Evidence
from askance._store.library import Store


class Doubt(msgspec.Struct, frozen=True):
    source: str
    question: str
    history: list[str]
    headings: str
    text: str
    accepted: tuple[str, ...]
    confidence: float
    label: Label


def doubt_about(asked: Asked, evidence: Evidence, confidence: float, store: Store) -> Doubt:
    chunk = evidence.candidate.chunk
    pieces = Layout(store, chunk.document, letters).pieces_of(evidence.units)
    return Doubt(
        source=asked.source,
        question=asked.question,
        history=[turn.text for turn in asked.history[-2:]],
        headings=f"{chunk.title} > {chunk.section or ''}",
        text=evidence.text,
        accepted=asked.answers[:1],
        confidence=confidence,
        label=Label(Path(chunk.document).name, "", asked.key, [pieces]),
    )
