"""The package that DOCX, PPTX and XLSX share."""

import io
import posixpath
import re
from collections.abc import Iterator
from zipfile import ZipFile

from askance._formats.container import open_container, read_member, read_xml

_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")


def transitional(data: bytes) -> bytes:
    """Strict Open XML says the same under other namespaces, which no library knows."""
    archive = open_container(data)
    if not _STRICT.search(read_member(archive, "_rels/.rels")):
        return data
    with ZipFile(buffer := io.BytesIO(), "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            content = read_member(archive, name)
            copy.writestr(name, _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", content))
    return buffer.getvalue()


def open_package(data: bytes) -> ZipFile:
    return ZipFile(io.BytesIO(transitional(data)))


def links(archive: ZipFile, part: str) -> Iterator[tuple[str, str]]:
    """The kind and the name of each part that this one links to. The package itself is ""."""
    folder, name = posixpath.split(part)
    names = set(archive.namelist())
    listing = posixpath.join(folder, "_rels", f"{name}.rels")
    for link in read_xml(archive, listing).iter("{*}Relationship") if listing in names else ():
        target = posixpath.normpath(posixpath.join("/", folder, link.get("Target", ""))).lstrip("/")
        if target in names:
            yield link.get("Type", "").rpartition("/")[2], target
