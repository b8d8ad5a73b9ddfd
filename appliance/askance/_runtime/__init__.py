"""The only importer of onnxruntime and usearch.

Python runs this file before any module below it, which settles two things for all of them:
onnxruntime reads its telemetry switch once, on import, and loading usearch first crashes it.
"""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

onnxruntime.disable_telemetry_events()  # Windows reports through ETW, which ignores the variable
