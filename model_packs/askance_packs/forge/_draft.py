"""What exporting and training share: a blueprint folder that appears whole, and a checkpoint in torch."""

import logging
import shutil
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers

from askance._errors import InputError
from askance_packs._blueprint import BLUEPRINT
from askance_packs.forge._source import Source

_LONGEST_INPUT = 512


@contextmanager
def drafting(target: Path) -> Iterator[Path]:
    """Yields an empty folder in a scratch folder. It is copied to `target` if the block completes."""
    if target.exists() and not (target / BLUEPRINT).exists() and (target.is_file() or any(target.iterdir())):
        raise InputError(f"{target} exists and is not a blueprint.\nName a new folder.")
    with _quietly(), tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch, "blueprint")
        draft.mkdir()
        yield draft
        shutil.copytree(draft, target, dirs_exist_ok=True)


def load(
    source: Source, auto_class: str, *, to_train: bool = False, **config: int
) -> tuple[Any, Any, list[str]]:
    """The network, its tokenizer, and the weights that the checkpoint lacked, which are left random."""
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(source.name, revision=source.revision)
        network, report = getattr(transformers, auto_class).from_pretrained(
            source.name,
            revision=source.revision,
            use_safetensors=True,
            dtype=torch.float32,
            attn_implementation=None if to_train else "eager",  # slower, but onnxruntime can fuse it
            output_loading_info=True,
            ignore_mismatched_sizes=bool(config),
            **config,
        )
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"Cannot load {source.name}: {cause}\nChoose a BERT-family model.") from error
    return network.eval(), tokenizer, report["missing_keys"]


def token_limit(network: Any, wanted: int | None) -> int:
    # RoBERTa counts positions from just past its padding index.
    padding = getattr(getattr(network.base_model, "embeddings", None), "padding_idx", -1)
    positions: int = getattr(network.config, "max_position_embeddings", _LONGEST_INPUT) - padding - 1
    return min(positions, wanted or _LONGEST_INPUT, _LONGEST_INPUT)


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporters warn at length about things that the probes check anyway."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
