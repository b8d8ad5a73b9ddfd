"""One ONNX graph, loaded for the CPU."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from askance._errors import SetupError

Floats = NDArray[np.float32]

# An allow-list: left to itself, onnxruntime also offers a provider that calls a cloud service.
PROVIDERS = ["CPUExecutionProvider"]
_LOG_FATAL_ONLY = 4


class Session:
    """Runs one text at a time on one thread; callers get parallelism from `Workers`.

    Dynamic quantisation makes a text's output depend on the rest of its batch.
    Batches of one repeat exactly, and are faster too, since nothing is padded.
    """

    def __init__(self, graph: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = False  # the arena never gives back its largest allocation
        options.log_severity_level = _LOG_FATAL_ONLY
        try:
            self._session = onnxruntime.InferenceSession(str(graph), options, providers=PROVIDERS)
        except Exception as error:  # onnxruntime's errors have no common base
            cause = str(error).splitlines()[0]
            raise SetupError(f"onnxruntime cannot load {graph}: {cause}\nRebuild the pack.") from error
        self._inputs = [graph_input.name for graph_input in self._session.get_inputs()]

    def run(self, inputs: Mapping[str, list[int]]) -> list[Floats]:
        """The graph's outputs without their batch axis. Inputs that it does not take are left out."""
        feed = {name: np.array([inputs[name]], dtype=np.int64) for name in self._inputs}
        return [output[0] for output in self.run_whole(feed)]

    def run_whole(self, inputs: Mapping[str, NDArray[np.generic]]) -> list[Floats]:
        """For a graph whose inputs are not rows of tokens."""
        return list(self._session.run(None, dict(inputs)))
