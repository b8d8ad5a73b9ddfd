"""Our reader against the policy's endpoint, on the same passages, by the same rule."""

from collections.abc import Iterable, Sequence, Set
from itertools import islice
from statistics import fmean

from askance._audit_values import ReaderComparison, ReaderScore
from askance._chunk import StoredChunk
from askance._desk.desk import Desk
from askance._desk.excerpts import excerpts_of, labels_of
from askance._egress.checkpoint import NotSentError
from askance._egress.gateway import NoReplyError, Parcel, UnfinishedReplyError
from askance._egress.payload import Payload
from askance._errors import SetupError
from askance._escalation.picks import picks_in
from askance._eval.labelled import Labelled
from askance._eval.scoring import is_right
from askance._qa.candidate import Candidate
from askance._qa.pipeline import Inquiry
from askance._qa.read import read
from askance._qa.wording import Wording
from askance._store.library import Store
from askance._text.terms import query_terms, words
from askance._values import Notice, Progress

RETRIEVALS = ("none", "keyword", "dense", "oracle")
READERS = ("local", "remote")

_PASSAGES, _POOL = 3, 50

Marks = dict[tuple[str, str], bool]  # whether each reader was right, under each retrieval


def compare_readers(labelled: Sequence[Labelled], desk: Desk) -> ReaderComparison:
    """A refusal or a failure ends the run, and what was measured until then still counts."""
    marked, stopped = list[Marks](), None
    try:
        desk.gateway.require(set())
        for done, each in enumerate(labelled, 1):
            if marks := _marks(each, desk):
                marked.append(marks)
            else:
                desk.listener(
                    Notice(text="Questions are passed over if no passage that may leave has the answer.")
                )
            desk.listener(Progress(task="Asking both readers", done=done, total=len(labelled)))
    except (NotSentError, NoReplyError) as error:
        stopped = str(error)
    if not marked:
        raise SetupError(
            f"{stopped or 'No passage that may leave has any of the answers.'}\n"
            "See what may leave, and where to, with `askance policy check`."
        )
    return ReaderComparison(
        model=desk.gateway.model,
        questions=len(marked),
        known=sum(marks["remote", "none"] for marks in marked),
        scores=tuple(_score(reader, retrieval, marked) for retrieval in RETRIEVALS for reader in READERS),
        stopped=stopped,
    )


def _marks(labelled: Labelled, desk: Desk) -> Marks:
    question, marks = labelled.question.text, Marks()
    with desk.inquiry(labelled.within) as inquiry:
        store, retrieved = inquiry.store, _retrieved(labelled, inquiry, desk.access.may_leave)
        if not retrieved["oracle"]:
            return marks
        wording = Wording(question, store.keywords.frequency, store.documents.passage_count())
        parcels = {
            retrieval: _parcel(question, chunks, store, desk) for retrieval, chunks in retrieved.items()
        }
    for retrieval, chunks in retrieved.items():
        why = f"Readers were compared, with retrieval: {retrieval}."
        try:
            reply = desk.gateway.send(
                parcels[retrieval], {"why": why, "original": question, "purpose": desk.access.purpose}
            )
        except UnfinishedReplyError as error:  # it is scored as it stands, and shown to nobody
            reply = error.text
        # Our reader chooses among the passages with no help from the selector, as the remote model does.
        readings = read(question, wording, list(map(Candidate.unsearched, chunks)), desk.pack.reader)
        marks["local", retrieval] = bool(readings) and is_right(readings[0].text, labelled.answers)
        marks["remote", retrieval] = is_right(reply, labelled.answers)
    return marks


def _parcel(question: str, chunks: Sequence[StoredChunk], store: Store, desk: Desk) -> Parcel:
    """Whole passages or nothing, so that both readers see the same."""
    excerpts = excerpts_of([pick for chunk in chunks for pick in picks_in(chunk)], question, store)
    if store.labels.quoted_in(question, desk.access.may_leave):
        raise NotSentError("The question holds a sentence that the policy keeps here.")
    payload = Payload(question=question, typed=question, excerpts=tuple(excerpts))
    if (parcel := desk.gateway.prepare(payload)).payload != payload:
        raise NotSentError("The policy's budgets leave no room for whole passages.")
    return parcel


def _retrieved(labelled: Labelled, inquiry: Inquiry, may_leave: Set[str]) -> dict[str, list[StoredChunk]]:
    """The oracle is told the answer, and gives the one passage that has it and fits the question best."""
    question, store, within, pack = labelled.question.text, inquiry.store, inquiry.within, inquiry.pack
    if not store.vectors.are_from(pack.manifest.models["embed"].fingerprint):
        raise SetupError(
            "The library has no vectors from this pack.\nAdd the questions' documents with `askance add`."
        )

    def best(ids: Iterable[int], count: int, *, holding: Sequence[str] = ()) -> list[StoredChunk]:
        chunks = (
            c for c in store.documents.chunks(list(ids)) if not holding or holds(c.with_context, holding)
        )
        return list(
            islice(
                (
                    c
                    for c in chunks
                    if labels_of(excerpts_of(picks_in(c), question, store), store) <= may_leave
                ),
                count,
            )
        )

    cosines = store.index.nearest(pack.embedder.question(question), _POOL, within)
    hint = " ".join([question, *labelled.answers])
    return {
        "none": [],
        "keyword": best(store.keywords.search(query_terms(question), _POOL, within), _PASSAGES),
        "dense": best(sorted(cosines, key=lambda id_: -cosines[id_]), _PASSAGES),
        "oracle": best(store.keywords.search(query_terms(hint), _POOL, within), 1, holding=labelled.answers),
    }


def holds(text: str, answers: Sequence[str]) -> bool:
    """Word for word, whatever the case and the punctuation."""
    return any(f" {' '.join(words(answer))} " in f" {' '.join(words(text))} " for answer in answers)


def _score(reader: str, retrieval: str, marked: Sequence[Marks]) -> ReaderScore:
    def share(*knew: bool) -> float | None:
        rights = [marks[reader, retrieval] for marks in marked if marks["remote", "none"] in knew]
        return round(fmean(rights), 4) if rights else None

    return ReaderScore(
        reader=reader,
        retrieval=retrieval,
        accuracy=share(True, False) or 0.0,
        known=share(True),
        unknown=share(False),
        net_gain=round(fmean(marks[reader, retrieval] - marks["remote", "none"] for marks in marked), 4),
    )
