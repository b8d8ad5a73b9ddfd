"""After an upgrade, reads again the files that are unchanged, since today's readers see more in them."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from askance._formats import jsonl
from askance._formats.blocks import Parsed, UnreadableError
from askance._ingest.content import LARGEST_FILE, Stamps, chunked, read_file, record_content
from askance._ingest.worker import Worker
from askance._models.pack import Pack
from askance._store.documents import Entry
from askance._store.library import Store
from askance._values import Listener, Progress


def reread(store: Store, pack: Pack, listener: Listener) -> None:
    """A document keeps its label. One whose file is gone, changed or locked keeps its stored text."""
    documents, stamps = store.documents, Stamps(pack)
    if not (waiting := documents.rereadable()):
        return
    files = {Path(entry.file) for entry in waiting}
    by_stamp: dict[str, list[Entry]] = {}
    for entry in waiting:
        by_stamp.setdefault(entry.stamp, []).append(entry)
    with closing(Worker(None)) as worker:
        for done, path in enumerate(sorted(files)):
            listener(Progress(task="Reading files again", done=done, total=len(files)))
            with suppress(UnreadableError):
                for copies in _read_again(path, by_stamp, stamps, worker):
                    with documents.together():  # copies share a stamp, by which they share their labels
                        for entry, parsed in copies:
                            documents.put(entry, parsed.title or "", *chunked(parsed, pack))
                            store.places.note_reread(entry.id)
    listener(Progress(task="Reading files again", done=len(files), total=len(files)))
    documents.mark_reread()


def _read_again(
    path: Path, waiting: dict[str, list[Entry]], stamps: Stamps, worker: Worker
) -> Iterator[list[tuple[Entry, Parsed]]]:
    data = read_file(path)
    if jsonl.is_collection(path):
        for line in jsonl.read_lines(path, data, largest=LARGEST_FILE)[0]:
            with suppress(UnreadableError):
                content = record_content(record := jsonl.parse_record(line))
                copies = [entry for stamp in stamps.ever_given(content) for entry in waiting.pop(stamp, [])]
                yield [(replace(entry, stamp=stamps.of(content)), record.parse()) for entry in copies]
        return
    for former, had_ocr in stamps.ever_given(data).items():
        if copies := waiting.pop(former, []):
            stamp = stamps.of_file(path, data)
            if not had_ocr or stamp == stamps.with_ocr(data):  # else what OCR read would be lost
                yield [
                    (replace(entry, stamp=stamp), worker.parse(Path(entry.file), data)) for entry in copies
                ]
