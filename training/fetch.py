#!/usr/bin/env python3
"""Gathers the documents of sources.toml, each source into a folder. Needs apt-get, dpkg-deb and mandoc."""

import argparse
import gzip
import json
import re
import shutil
import subprocess
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

HERE = Path(__file__).resolve().parent
SOURCES: dict[str, dict[str, Any]] = tomllib.loads((HERE / "sources.toml").read_text())

_MALLARD = {
    "steps": "ol", "list": "ul", "item": "li", "terms": "dl", "p": "p", "screen": "pre", "table": "table",
    "tr": "tr", "td": "td", "section": "section", "note": "aside", "listing": "div", "page": "body",
}  # fmt: skip
_SHORTEST_PAGE = 90  # words; a shorter page of help is only a list of links


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("documents", type=Path, help="where to put the documents")
    args = parser.parse_args()
    shutil.copytree(HERE / "written", args.documents, dirs_exist_ok=True)
    for name, source in SOURCES.items():
        if "licence" not in source:
            continue
        (folder := args.documents / name).mkdir(parents=True, exist_ok=True)
        for file, content in _from_package(source) if "package" in source else _from_set(source, args.data):
            (folder / file).write_bytes(content)
        print(name, len(list(folder.iterdir())))


def _from_set(source: dict[str, Any], data: Path) -> Iterator[tuple[str, bytes]]:
    with gzip.open(data / source["data"] / "corpus-train.jsonl.gz") as lines:
        rows = sorted(map(json.loads, lines), key=lambda row: row["id"])
    fewest, most = source["words"]
    for row in [row for row in rows if fewest <= len(row["text"].split()) <= most][: source["count"]]:
        yield f"{row['id']}.txt", f"{row['title']}\n\n{row['text']}".encode()


def _from_package(source: dict[str, Any]) -> Iterator[tuple[str, bytes]]:
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["apt-get", "download", "-qq", source["package"]], cwd=scratch, check=True)
        subprocess.run(["dpkg-deb", "--extract", next(Path(scratch).glob("*.deb")), scratch], check=True)
        root = Path(scratch, source["folder"])
        for path in (path for pattern in source["files"] for path in sorted(root.glob(pattern))):
            name = "-".join(path.relative_to(root).parts).removesuffix(".gz")
            content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
            if name.endswith(".page"):
                page = _mallard_as_html(content)
                if len(re.sub(rb"<[^>]*>", b"", page).split()) >= _SHORTEST_PAGE:
                    yield name.removesuffix(".page") + ".html", page
            elif re.search(r"\.\d\w*$", name):
                mandoc = subprocess.run(["mandoc", "-Thtml"], input=content, capture_output=True, check=False)
                yield f"{name.split('-', 1)[1]}.html", mandoc.stdout
            else:
                yield name, content


def _mallard_as_html(content: bytes) -> bytes:
    page = etree.fromstring(content, etree.XMLParser(remove_comments=True, resolve_entities=False))
    for element in page.iter("*"):
        element.tag = etree.QName(element).localname
    etree.strip_elements(page, "info", "comment", "media", "links", "include", with_tail=False)
    for element in list(page.iter("*")):
        parent = element.getparent()
        above = "" if parent is None else parent.tag
        if element.tag == "title":
            tag = {"body": "h1", "section": "h2", "dd": "dt"}.get(above, "p")
            if tag == "dt" and parent is not None:
                parent.addprevious(element)
        elif element.tag == "item" and above == "dl":
            tag = "dd"
        elif element.tag in ("gui", "key") and above == "kbd" and element.getnext() is not None:
            tag, element.tail = "span", " > " if element.tag == "gui" else "+"
        else:
            tag = "kbd" if element.tag in ("guiseq", "keyseq") else _MALLARD.get(element.tag, "span")
        element.tag = tag
        element.attrib.clear()
    return b'<meta charset="utf-8">' + etree.tostring(page, method="html", encoding="utf-8")


if __name__ == "__main__":
    main()
