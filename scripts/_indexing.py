"""askance's side of the comparison with peers, as jobs for _turns.py.

_indexing.py embed FOLDER           embeds FOLDER/texts.json
_indexing.py add FOLDER CORPUS      opens a new library, loads the models and adds CORPUS
"""

import json
import sys
from pathlib import Path

from askance import Appliance
from askance._models.pack import Pack
from askance._places import pack_folder


def embed(folder: Path) -> None:
    texts = json.loads((folder / "texts.json").read_text(encoding="utf-8"))
    embedder = Pack(pack_folder("standard")).embedder
    embedder.passages(texts[:2])
    input("ready\n")
    embedder.passages(texts)


def add(folder: Path, corpus: str) -> None:
    input("ready\n")
    with Appliance.open(folder / "timed", pack="standard") as box:
        box.add(corpus)


if __name__ == "__main__":
    if sys.argv[1] == "embed":
        embed(Path(sys.argv[2]))
    else:
        add(Path(sys.argv[2]), sys.argv[3])
    print("done", flush=True)
