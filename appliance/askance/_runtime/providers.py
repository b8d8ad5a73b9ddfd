"""Which of onnxruntime's execution providers runs the models."""

from askance._runtime.session import PROVIDERS


def provider_in_use() -> str:
    """A few words for a status bar. Loads no model."""
    return PROVIDERS[0].removesuffix("ExecutionProvider")
