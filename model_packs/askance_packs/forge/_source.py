"""Finds a checkpoint, by hub name or folder, and reads what it says about itself."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from transformers.utils import cached_file

from askance._errors import InputError
from askance._files import sha256_of
from askance._models.manifest import Pooling
from askance._places import absolute
from askance_packs._blueprint import CHECKPOINT, SourceFile
from askance_packs._vocabulary import VOCABULARY_FILES


@dataclass(frozen=True)
class Source:
    name: str
    revision: str | None

    @classmethod
    def locate(cls, model: str, revision: str | None) -> "Source":
        if Path(model).is_dir():
            return cls(str(absolute(model)), None)
        try:
            config = cached_file(model, "config.json", revision=revision)
        except (OSError, ValueError) as error:
            raise InputError(
                f"'{model}' is neither a folder nor a model that the hub gave us.\n"
                "Check the name, the revision and the connection."
            ) from error
        return cls(model, Path(config).parent.name)  # the hub's cache names a snapshot after its commit

    def file(self, name: str) -> Path | None:
        try:
            found = cached_file(self.name, name, revision=self.revision)
        except OSError:
            return None
        return Path(found) if found else None

    def checkpoint(self) -> Path:
        path = self.file(CHECKPOINT)
        assert path, "pinned_files has found it"
        return path

    def pinned_files(self) -> dict[str, SourceFile]:
        return {name: SourceFile(sha256_of(path), path.stat().st_size) for name, path in self.paths().items()}

    def paths(self) -> dict[str, Path]:
        """The weights and the vocabulary: all that `pack build` will need."""
        for vocabulary in VOCABULARY_FILES:
            names = (CHECKPOINT, *vocabulary)
            paths = {name: path for name in names if (path := self.file(name))}
            if len(paths) == len(names):
                return paths
        raise InputError(
            f"{self.name} lacks {CHECKPOINT} or a vocabulary, and pickled weights are never loaded.\n"
            "Save the model and its tokenizer to a folder with `save_pretrained`, and export that."
        )

    def licence(self) -> str:
        card = self.file("README.md")
        stated = card and re.search(r"^license:\s*(\S+)", card.read_text(encoding="utf-8"), re.MULTILINE)
        return stated[1] if stated else "unstated"

    def pooling(self) -> Pooling:
        return "cls" if self._setting("1_Pooling/config.json", "pooling_mode_cls_token") else "mean"

    def embedding_token_limit(self) -> int | None:
        """A sentence-transformers model may be meant for less than its positions allow."""
        return self._setting("sentence_bert_config.json", "max_seq_length")

    def _setting(self, file: str, key: str) -> int | None:
        path = self.file(file)
        value: int | None = json.loads(path.read_bytes()).get(key) if path else None
        return value
