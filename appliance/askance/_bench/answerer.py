"""Times a new process that answers JSON Lines, from outside, as its user would."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from askance._errors import SetupError
from askance._runtime.memory import MB, peak_memory


class Answerer:
    """The first question starts the process, so its time is that of a cold start."""

    def __init__(self, command: Sequence[str]) -> None:
        self._command = command
        self._process: subprocess.Popen[bytes] | None = None
        self._messages = tempfile.TemporaryFile()  # noqa: SIM115
        self.seconds: list[float] = []
        self.are_answers: list[bool] = []

    @classmethod
    def of_library(cls, library: Path, pack: Path) -> Self:
        """Batch rows bypass the cache."""
        places = ["--library", str(library), "--pack", str(pack)]
        return cls([sys.executable, "-P", "-m", "askance", "ask", "--batch", "-", "--local", *places])

    def ask(self, question: str, **more: object) -> None:
        """`more` are the request's other fields."""
        start, pipe = time.perf_counter(), subprocess.PIPE
        if not self._process:
            self._process = subprocess.Popen(self._command, stdin=pipe, stdout=pipe, stderr=self._messages)
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        with suppress(OSError):  # it has ended, and its messages say why
            self._process.stdin.write(json.dumps({"question": question, **more}).encode() + b"\n")
            self._process.stdin.flush()
        if not (line := self._process.stdout.readline()):
            self._messages.seek(0)
            said = " ".join(self._messages.read().decode(errors="replace").splitlines()[-2:])
            raise SetupError(f"The process being timed ended early: {said}\nRun `askance doctor`.")
        self.seconds.append(time.perf_counter() - start)
        self.are_answers.append(json.loads(line).get("outcome") == "answer")

    @property
    def peak_mb(self) -> float:
        assert self._process is not None
        return peak_memory(self._process.pid) / MB

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            self._process.communicate()
        self._messages.close()
