"""The guard on formats that are ZIP files of XML: DOCX, PPTX, XLSX, OpenDocument and EPUB."""

import io
from typing import Any
from zipfile import ZipFile

from lxml import etree

from askance._formats.blocks import UnreadableError

Element = Any  # an lxml element

LARGEST_UNPACKED = 512 * 2**20
MOST_MEMBERS = 50_000
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
HAS_PASSWORD = "it has a password; save a copy without one"

_MEMBER_SIGNATURE = b"PK\x01\x02"
_ENCRYPTED_FLAG = 1


def open_container(data: bytes) -> ZipFile:
    """Refuses from the table of contents alone, before anything is unpacked."""
    if is_locked_office_file(data):
        raise UnreadableError(HAS_PASSWORD)
    if data.startswith(OLE_SIGNATURE):
        raise UnreadableError(
            "it has a password or is in the format of Office 97-2003; save a plain copy in today's format"
        )
    if data.count(_MEMBER_SIGNATURE) > MOST_MEMBERS:  # counted in the bytes, since listing millions is slow
        raise UnreadableError(f"it holds more than {MOST_MEMBERS:,} parts; split it")
    archive = ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > LARGEST_UNPACKED:
        raise UnreadableError(f"it unpacks to more than {LARGEST_UNPACKED // 2**20} MB; split it")
    if any(member.flag_bits & _ENCRYPTED_FLAG for member in archive.infolist()):
        raise UnreadableError(HAS_PASSWORD)
    return archive


def is_locked_office_file(data: bytes) -> bool:
    """Office wraps an encrypted ZIP file in its older container."""
    return data.startswith(OLE_SIGNATURE) and "EncryptedPackage".encode("utf-16-le") in data


def read_member(archive: ZipFile, name: str) -> bytes:
    with archive.open(name) as member:  # without a size, a member that understates its own is unpacked whole
        return member.read(archive.getinfo(name).file_size)


def read_xml(archive: ZipFile, name: str) -> Element:
    return xml_root(read_member(archive, name))


def xml_root(markup: bytes) -> Element:
    """No entity is expanded and nothing is fetched. libxml2 refuses elements nested more than 256 deep."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False, remove_comments=True)
    return etree.fromstring(markup, parser)
