"""Our reader against the policy's endpoint, on the same passages, by the same rule."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from itertools import islice
from statistics import fmean

from askance._audit_values import ReaderComparison, ReaderScore
from askance._chunk import StoredChunk
from askance._egress.gateway import NotSentError
from askance._egress.payload import Payload
from askance._egress.remote_gateway import NoReplyError, PreparedRequest, RemoteGateway, UnfinishedReplyError
from askance._errors import SetupError
from askance._escalation.picks import excerpts_of, labels_of, picks_in
from askance._eval.labelled import Labelled
from askance._eval.scoring import is_right
from askance._qa.candidate import Candidate
from askance._qa.read import read
from askance._qa.state import State
from askance._text.terms import query_terms, words
from askance._values import Listener, Notice, Progress

RETRIEVALS = ("none", "keyword", "dense", "oracle")
READERS = ("local", "remote")

_PASSAGES, _POOL = 3, 50

Marks = dict[tuple[str, str], bool]  # whether each reader was right, under each retrieval


def compare_readers(
    labelled: Sequence[Labelled],
    state_for: Callable[[Labelled], AbstractContextManager[State]],
    gateway: RemoteGateway,
    listener: Listener,
) -> ReaderComparison:
    """A refusal or a failure ends the run, and what was measured until then still counts."""
    marked, stopped = list[Marks](), None
    try:
        gateway.require(set())
        for done, each in enumerate(labelled, 1):
            with state_for(each) as state:
                marks = _marks(each, state, gateway)
            if marks:
                marked.append(marks)
            else:
                listener(
                    Notice(text="Questions are passed over if no passage that may leave has the answer.")
                )
            listener(Progress(task="Asking both readers", done=done, total=len(labelled)))
    except (NotSentError, NoReplyError) as error:
        stopped = str(error)
    if not marked:
        raise SetupError(
            f"{stopped or 'No passage that may leave has any of the answers.'}\n"
            "See what may leave, and where to, with `askance policy check`."
        )
    return ReaderComparison(
        model=gateway.model,
        questions=len(marked),
        known=sum(marks["remote", "none"] for marks in marked),
        scores=tuple(_score(reader, retrieval, marked) for retrieval in RETRIEVALS for reader in READERS),
        stopped=stopped,
    )


def _marks(labelled: Labelled, state: State, gateway: RemoteGateway) -> Marks:
    question, marks = labelled.question.text, Marks()
    with state.snapshot:
        retrieved = _retrieved(labelled, state)
        if not retrieved["oracle"]:
            return marks
        # Our reader chooses among the passages with no help from the selector, as the remote model does.
        for retrieval, chunks in retrieved.items():
            readings = read(state, list(map(Candidate.unsearched, chunks)))
            marks["local", retrieval] = bool(readings) and is_right(readings[0].text, labelled.answers)
        requests = {retrieval: _prepared(chunks, state, gateway) for retrieval, chunks in retrieved.items()}
    for retrieval, prepared in requests.items():
        why = f"Readers were compared, with retrieval: {retrieval}."
        try:
            reply = gateway.send(
                prepared, {"why": why, "original": question, "purpose": state.access.purpose}
            )
        except UnfinishedReplyError as error:  # it is scored as it stands, and shown to nobody
            reply = error.text
        marks["remote", retrieval] = is_right(reply, labelled.answers)
    return marks


def _prepared(chunks: Sequence[StoredChunk], state: State, gateway: RemoteGateway) -> PreparedRequest:
    """Whole passages or nothing, so that both readers see the same."""
    question, store = state.asked, state.store
    excerpts = excerpts_of([pick for chunk in chunks for pick in picks_in(chunk)], question, store)
    if store.labels.quoted_in(question, state.access.may_leave):
        raise NotSentError("The question holds a sentence that the policy keeps here.")
    payload = Payload(question=question, typed=question, excerpts=tuple(excerpts))
    if (prepared := gateway.prepare(payload)).payload != payload:
        raise NotSentError("The policy's budgets leave no room for whole passages.")
    return prepared


def _retrieved(labelled: Labelled, state: State) -> dict[str, list[StoredChunk]]:
    """The oracle is told the answer, and gives the one passage that has it and fits the question best."""
    question, store, within, pack = labelled.question.text, state.store, state.within, state.pack
    if not store.vectors.are_from(pack.manifest.models["embed"].fingerprint):
        raise SetupError(
            "The library has no vectors from this pack.\nAdd the questions' documents with `askance add`."
        )

    def may_leave(chunk: StoredChunk) -> bool:
        return labels_of(excerpts_of(picks_in(chunk), question, store), store) <= state.access.may_leave

    def best(ids: Iterable[int], count: int, *, holding: Sequence[str] = ()) -> list[StoredChunk]:
        chunks = (
            c for c in store.documents.chunks(list(ids)) if not holding or holds(c.with_context, holding)
        )
        return list(islice(filter(may_leave, chunks), count))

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
