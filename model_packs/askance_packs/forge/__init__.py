"""Makes blueprints. Needs the `forge` extra, and is never imported at run time."""

import os
import warnings

import askance._runtime  # noqa: F401  (switches onnxruntime's telemetry off before optimum imports it)

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# optimum needs transformers 4, which peft supports until its version 1.
warnings.filterwarnings("ignore", "Support for Transformers", FutureWarning)
