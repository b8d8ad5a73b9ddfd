"""One ONNX graph, loaded for the CPU or for an accelerator."""

import threading
from collections import Counter
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from askance._errors import SetupError
from askance._runtime.optimize import DISABLED_OPTIMIZERS, optimized
from askance._runtime.providers import CPU, Accelerator

Floats = NDArray[np.float32]
Inputs = Mapping[str, list[int]]

# An allow-list: left to itself, onnxruntime also offers a provider that calls a cloud service.
PROVIDERS = ["CPUExecutionProvider"]
_LOG_FATAL_ONLY = 4
_WEIGHTS_FOLDER = "session.model_external_initializers_file_folder_path"


class AcceleratorError(Exception):
    """Says what the accelerator did with a graph, as the rest of a sentence about it."""


@dataclass(frozen=True, kw_only=True)
class Tuning:
    threads: int = 1
    arena: bool = False  # saves a few percent of the time, but never gives back what its largest run took
    quick_start: bool = False  # the forge has fused the encoder, so optimising it again serves only its head


_PLAIN = Tuning()


class Session:
    """Runs one text at a time, by default on one thread; callers get parallelism from `Workers`.

    Dynamic quantisation makes a text's output depend on the rest of its batch.
    Batches of one repeat exactly, and are faster too, since nothing is padded.
    """

    def __init__(self, graph: Path, accelerator: Accelerator | None = None, tuning: Tuning = _PLAIN) -> None:
        self.accelerator = accelerator
        # DirectML forbids two runs at once, and no accelerator gains by them.
        self._turn = threading.Lock() if accelerator else nullcontext()
        try:
            self._session = _open(graph, accelerator, tuning)
        except Exception as error:  # onnxruntime's errors have no common base
            if accelerator:
                raise AcceleratorError(f"cannot load it ({_cause(error)})") from error
            raise SetupError(
                f"onnxruntime cannot load {graph}: {_cause(error)}\nRebuild the pack."
            ) from error
        self.where = self._placement(accelerator) if accelerator else CPU
        self._inputs = [graph_input.name for graph_input in self._session.get_inputs()]
        length = self._session.get_inputs()[0].shape[-1]
        self._length = length if isinstance(length, int) else None

    def run(self, inputs: Inputs) -> list[Floats]:
        """The graph's outputs without their batch axis. Inputs that it does not take are left out.

        A graph of fixed length gets zeros, which its attention mask hides, and they are cut off again.
        """
        count = len(inputs["input_ids"])
        padding = [0] * ((self._length or count) - count)
        feed = {name: np.array([inputs[name] + padding], dtype=np.int64) for name in self._inputs}
        outputs = [output[0] for output in self.run_whole(feed)]
        return [output[:count] if len(output) == self._length else output for output in outputs]

    def run_whole(self, inputs: Mapping[str, NDArray[np.generic]]) -> list[Floats]:
        """For a graph whose inputs are not rows of tokens."""
        try:
            with self._turn:
                outputs = list(self._session.run(None, dict(inputs)))
        except Exception as error:
            if self.accelerator:
                raise AcceleratorError(f"failed while running it ({_cause(error)})") from error
            raise
        if self.accelerator and not all(np.isfinite(output).all() for output in outputs):
            raise AcceleratorError("overflowed while running it")  # many compute in 16 bits
        return outputs

    def _placement(self, accelerator: Accelerator) -> str:
        """onnxruntime gives the CPU, without a word, whatever a provider cannot take."""
        if accelerator.provider.name not in self._session.get_providers():
            raise AcceleratorError("did not start")
        if not hasattr(self._session, "get_provider_graph_assignment_info"):  # before 1.24
            return f"{accelerator}, for as much as it takes"
        operators: Counter[str] = Counter()
        for part in self._session.get_provider_graph_assignment_info():
            operators[part.ep_name] += len(part.get_nodes())
        if not (taken := operators[accelerator.provider.name]):
            raise AcceleratorError("takes none of its operators")
        left = operators.total() - taken
        return (
            f"{accelerator}, with {left} of {operators.total()} operators on the CPU"
            if left
            else str(accelerator)
        )


def _open(graph: Path, accelerator: Accelerator | None, tuning: Tuning) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = tuning.arena
    options.log_severity_level = _LOG_FATAL_ONLY
    if not accelerator:
        options.intra_op_num_threads = tuning.threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        rewired = optimized(graph.read_bytes())
        if rewired and tuning.quick_start:
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.add_session_config_entry(_WEIGHTS_FOLDER, str(graph.parent))
        return onnxruntime.InferenceSession(
            rewired or str(graph), options, PROVIDERS, disabled_optimizers=DISABLED_OPTIMIZERS
        )
    onnxruntime.set_default_logger_severity(_LOG_FATAL_ONLY)
    options.enable_mem_pattern = False  # DirectML requires this
    options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
    providers = accelerator.attach(options, tuning.threads)
    return onnxruntime.InferenceSession(str(graph), options, providers=providers, enable_fallback=False)


def _cause(error: Exception) -> str:
    return str(error).partition("\n")[0]
