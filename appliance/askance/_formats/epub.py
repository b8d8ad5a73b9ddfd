"""EPUB: the chapters in reading order, each of them HTML."""

import posixpath
import re
from zipfile import ZipFile

from askance import _formats
from askance._formats import pulse
from askance._formats.blocks import Block, Parsed, UnreadableError
from askance._formats.container import open_container, read_member, read_xml
from askance._text.clean import one_line

_ENCRYPTION = "META-INF/encryption.xml"
_ESCAPE = re.compile(rb"%([0-9A-Fa-f]{2})")


def parse(data: bytes) -> Parsed:
    archive = open_container(data)
    package_name = read_xml(archive, "META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    package = read_xml(archive, package_name)
    members = {
        item.get("id"): _member_name(posixpath.dirname(package_name), item.get("href", ""))
        for item in package.iterfind("{*}manifest/{*}item")
        if not item.get("media-type", "").startswith("image/")
    }
    spine = [entry.get("idref") for entry in package.iterfind("{*}spine/{*}itemref")]
    chapters = list(dict.fromkeys(members[entry] for entry in spine if entry in members))
    if _encrypted(archive).intersection(chapters):
        raise UnreadableError("it is locked by DRM; add a copy that has none")
    present = set(archive.namelist())
    blocks: list[Block] = []
    warnings: list[str] = []
    for name in chapters:
        if name in present:
            chapter = _formats.parse_as("html", read_member(archive, name))
            blocks += chapter.blocks
            warnings += chapter.warnings
        else:
            warnings.append(f"its chapter {one_line(name)} is missing; get the book again")
        pulse.beat()
    title = one_line(package.findtext("{*}metadata//{*}title") or "")
    return Parsed(blocks, title or None, tuple(dict.fromkeys(warnings)))


def _member_name(folder: str, address: str) -> str:
    name = _ESCAPE.sub(lambda escape: bytes([int(escape[1], 16)]), address.partition("#")[0].encode())
    return posixpath.normpath(posixpath.join(folder, name.decode(errors="replace")))


def _encrypted(archive: ZipFile) -> set[str]:
    """Books without DRM list their scrambled fonts here too."""
    if _ENCRYPTION not in archive.namelist():
        return set()
    references = read_xml(archive, _ENCRYPTION).iter("{*}CipherReference")
    return {_member_name("", reference.get("URI", "")) for reference in references}
