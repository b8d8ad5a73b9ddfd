"""RapidOCR, held to the models in its own wheel: left to choose, it would download them."""

from pathlib import Path
from typing import Any

import numpy as np
import rapidocr
from numpy.typing import NDArray
from PIL import Image

from askance._formats.blocks import UnreadableError
from askance._runtime.workers import thread_budget

Corners = NDArray[np.float64]  # of a line of text, clockwise, in pixels

LONGEST_SIDE = 3000  # pixels at which text is read
_LONGEST_SEARCHED_SIDE = 1600  # finding the lines takes most of the memory, and needs less detail
_MODELS = {
    "Det": "PP-OCRv6_det_small.onnx",
    "Cls": "ch_ppocr_mobile_v2.0_cls_mobile.onnx",
    "Rec": "PP-OCRv6_rec_small.onnx",
}


class Engine:
    def __init__(self) -> None:
        paths = {step: Path(rapidocr.__file__).parent / "models" / name for step, name in _MODELS.items()}
        if not all(path.is_file() for path in paths.values()):
            raise UnreadableError(
                'the installed rapidocr lacks its models; run `pip install ".[ocr]"` in a checkout of askance'
            )
        self._models = rapidocr.RapidOCR(
            params={
                **{f"{step}.model_path": str(path) for step, path in paths.items()},
                "Global.log_level": "critical",
                "Global.use_preprocess_img": False,
                "Global.use_vertical_padding": False,
                "Det.limit_side_len": 32,  # else a narrow picture is enlarged without bound
                "Det.max_candidates": 5000,
                "EngineConfig.onnxruntime.intra_op_num_threads": thread_budget(),
            }
        )

    def find_lines(self, picture: Image.Image) -> list[Corners]:
        scale = min(2.0, _LONGEST_SEARCHED_SIDE / max(picture.size))
        size = max(32, round(picture.width * scale)), max(32, round(picture.height * scale))
        found = self._models(picture.resize(size), use_det=True, use_cls=False, use_rec=False)
        boxes = getattr(found, "boxes", None)
        return [] if boxes is None else list(np.asarray(boxes, dtype=np.float64) * picture.size / size)

    def read_line(self, strip: Image.Image) -> tuple[str, float]:
        """The text, and a score from 0 to 1."""
        read: Any = self._models(strip, use_det=False, use_cls=False, use_rec=True)
        return (read.txts[0], float(read.scores[0])) if read.txts else ("", 0.0)
