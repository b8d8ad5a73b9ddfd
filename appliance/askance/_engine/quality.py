"""The appliance's methods that measure the gate and fit it."""

from collections.abc import Iterable, Sequence

from askance._audit_values import ReaderComparison
from askance._engine.core import Part, counted, scope
from askance._errors import InputError
from askance._eval.calibrate import calibrate, require_enough
from askance._eval.in_force import forget_calibration, shipped_calibration, store_calibration
from askance._eval.labelled import Labelled, read_labelled
from askance._eval.readers import compare_readers
from askance._eval.trials import Rated, Trial, evaluate, run_trial
from askance._ingest.names import resolve
from askance._maintenance.catch_up import catch_up
from askance._models.calibration import Calibration
from askance._places import StrPath, absolute
from askance._qa import escalate
from askance._qa.marked import markable
from askance._qa.question import parse_question
from askance._qa.request import Request
from askance._qa.risk import DEFAULT_RISK, checked_risk, threshold_for
from askance._runtime.cancellation import with_safe_points
from askance._values import (
    Abstention,
    Answer,
    Evaluation,
    Listener,
    Notice,
    Passage,
    Progress,
    ignore,
)


class Quality(Part):
    def evaluate(
        self, questions: StrPath, *, risk: float = DEFAULT_RISK, on_event: Listener | None = None
    ) -> Evaluation:
        """Asks the questions of a CSV or JSON Lines file, and scores the outcomes against its answers."""
        labelled, listener = read_labelled(absolute(questions)), on_event or ignore
        calibration = self._core.calibration(listener)
        trials = self._trials(labelled, calibration, checked_risk(risk), listener)
        rated = [Rated.by(calibration, trial) for trial in trials]
        return evaluate(rated, risk, threshold_for(risk, calibration))

    def mark(
        self,
        answer: Answer | Abstention,
        *,
        right: bool | None,
        within: Iterable[StrPath] = (),
        passage: Passage | None = None,
    ) -> int:
        """Keeps an answer as an example for `calibrate`, and counts the examples. None takes a mark back.

        Of an abstention the excerpt is marked, or else `passage`. If right, it is given to the next who asks.
        `within` is that of the `ask` which gave the outcome.
        """
        with self._library.reading() as store:
            ids = scope(store, within)
        if passage and right is False:
            raise InputError("A wrong passage says nothing about the answer.\nMark the one that is right.")
        text = passage or markable(answer)
        if right is not None and (
            not text or (isinstance(text, Answer) and not self._is_of_the_gate(text, ids))
        ):
            raise InputError(
                "This answer cannot teach the gate: it was written or put together from several, "
                "or its document has changed.\nMark answers that are quoted."
            )
        return self._core.marks.put(answer.question, ids, text, right) if self._library.exists else 0

    def calibrate(
        self,
        questions: StrPath | None = None,
        *,
        risk: float = DEFAULT_RISK,
        on_event: Listener | None = None,
    ) -> Evaluation:
        """Moves this library's gate towards such a file, earlier ones, and the marked answers."""
        listener, manifest = on_event or ignore, self._pack.manifest
        labelled = [] if questions is None else read_labelled(absolute(questions))
        in_file = {each.question for each in labelled}
        if marked := [each for each in self._core.marks.labelled() if each.question not in in_file]:
            listener(Notice(text=f"Marked answers and earlier questions that are used: {len(marked):,}."))
        elif not labelled:
            raise InputError(
                "No answer has been marked.\n"
                "Name a file of labelled questions, or mark answers right or wrong in `askance tui`."
            )
        require_enough(labelled + marked, checked_risk(risk))
        trials = self._trials(labelled + marked, shipped_calibration(manifest), risk, listener)
        calibration, evaluation = calibrate(trials, manifest, risk, listener)
        self._core.marks.keep(labelled)
        store_calibration(self._library.folder, calibration)
        return evaluation

    def compare_readers(
        self,
        questions: StrPath,
        *,
        limit: int = 100,
        purpose: str | None = None,
        on_event: Listener | None = None,
    ) -> ReaderComparison:
        """Puts the first of such a file's answerable questions to our reader and to the policy's endpoint."""
        labelled = [each for each in read_labelled(absolute(questions)) if each.answers]
        first = labelled[: counted(limit, "questions")]
        core, pack, listener = self._core, self._pack, with_safe_points(on_event or ignore)
        access = core.access("eval", purpose)
        gateway = escalate.gateway_of(core.library, core.journal, pack, access.file)
        return compare_readers(
            first,
            lambda each: core.state(Request(each.question, each.within), access, listener),
            gateway,
            listener,
        )

    def reset_calibration(self) -> None:
        """Goes back to the pack's calibration, and forgets the files of questions. Marks stay."""
        self._core.marks.forget_kept()
        forget_calibration(self._library.folder)

    def _trials(
        self, labelled: Sequence[Labelled], calibration: Calibration, risk: float, listener: Listener
    ) -> list[Trial]:
        with self._library.reading() as store:  # a fault is found now, and not minutes into the run
            if not store.documents.count():
                raise InputError(
                    "The library is empty.\nAdd the questions' documents with `askance add PATH`."
                )
            resolve(store, {name for each in labelled for name in each.within}, to_read=True)
        catch_up(self._library, self._pack, listener)
        trials = []
        for each in labelled:
            request = Request(each.question, each.within, each.history, risk=risk)
            with self._core.state(request, calibration=calibration) as state:
                trials.append(run_trial(state, each.answers))
            listener(Progress(task="Asking the questions", done=len(trials), total=len(labelled)))
        return trials

    def _is_of_the_gate(self, answer: Answer, within: tuple[str, ...]) -> bool:
        """Whether the gate would be offered this answer again, as `calibrate` needs it to be."""
        if answer.confidence is None or not answer.citations:
            return False
        example = Labelled(parse_question(answer.question), (answer.answer,), within)
        (trial,) = self._trials([example], self._core.calibration(ignore), DEFAULT_RISK, ignore)
        return bool(trial.options) and any(trial.are_right)
