"""E-mail: the headers that people read, the body once, and then each attachment under its name."""

import codecs
import mimetypes
import re
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.headerregistry import HeaderRegistry
from email.message import Message
from pathlib import Path
from typing import cast

from askance import _formats
from askance._formats.blocks import Block, Parsed, UnreadableError
from askance._formats.container import enclosed, joined
from askance._formats.decode import decode
from askance._formats.html import html_blocks
from askance._formats.text import text_blocks
from askance._text.clean import clean, one_line

_HEADERS = ("From", "To", "Cc", "Date", "Subject")
# Every header is taken as text, since one malformed address would else fail the whole message.
POLICY = policy.default.clone(header_factory=HeaderRegistry(use_default_map=False))
_LARGEST_LOGO = 30_000  # bytes
_BODY_TYPES = ("text/plain", "text/html", "text/rtf")
_ENCRYPTED_TYPES = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")


def parse(data: bytes) -> Parsed:
    return read(load(data))


def load(data: bytes) -> Message:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16").encode()
    return message_from_bytes(data.removeprefix(codecs.BOM_UTF8).lstrip(), policy=POLICY)


def header(message: Message, name: str) -> str:
    return one_line(", ".join(message.get_all(name, [])))


def read(message: Message) -> Parsed:
    lines = [f"{name}: {text}" for name in _HEADERS if (text := header(message, name))]
    leaves = sorted(_leaves(message), key=lambda leaf: not _is_body(leaf))
    parts = [_body(part) if _is_body(part) else _attachment(part) for part in leaves]
    headers = Parsed([Block("prose", "\n".join(lines))] if lines else [])
    return joined([headers, *parts], header(message, "Subject") or None)


def _parts(part: Message) -> list[Message]:
    return cast("list[Message]", part.get_payload())


def _leaves(part: Message) -> Iterator[Message]:
    kind = part.get_content_type()
    if part.get_content_maintype() != "multipart" or not part.is_multipart() or kind in _ENCRYPTED_TYPES:
        yield from [] if _is_decoration(part) else [part]
    elif kind == "multipart/alternative":
        yield from _best([list(_leaves(version)) for version in _parts(part)])
    else:
        yield from (leaf for child in _parts(part) for leaf in _leaves(child))


def _best(versions: list[list[Message]]) -> list[Message]:
    """A heuristic: the last version is the richest, unless it has far fewer words than another."""
    words = [
        sum(len(block.text.split()) for leaf in leaves if _is_body(leaf) for block in _body(leaf).blocks)
        for leaves in versions
    ]
    enough = max(words, default=0) / 2
    chosen = next((versions[at] for at in reversed(range(len(words))) if words[at] >= enough), [])
    others = [leaf for leaves in versions if leaves is not chosen for leaf in leaves]
    return chosen + [leaf for leaf in others if leaf.get_filename()]


def _is_decoration(part: Message) -> bool:
    """A heuristic: a small picture within the body is a logo. A digital signature has no text either."""
    is_embedded = "Content-ID" in part and part.get_content_disposition() != "attachment"
    is_picture = part.get_content_maintype() == "image" and len(_content(part)) <= _LARGEST_LOGO
    return (is_picture and is_embedded) or part.get_content_subtype().endswith("-signature")


def _is_body(part: Message) -> bool:
    is_attached = part.get_content_disposition() == "attachment" or part.get_filename()
    is_unsplit = part.get_content_maintype() == "multipart" and not part.is_multipart()  # a lost boundary
    return (part.get_content_type() in _BODY_TYPES or is_unsplit) and not is_attached


def _content(part: Message) -> bytes:
    return cast("bytes | None", part.get_payload(decode=True)) or b""


def _stated_charset(part: Message) -> str | None:
    """ASCII is what a mail program states when it does not know."""
    charset = part.get_content_charset()
    return None if charset == "us-ascii" else charset


def _body(part: Message) -> Parsed:
    try:
        if part.get_content_subtype() == "rtf":
            return _formats.parse_as("office.rtf", _content(part))
        text, warnings = decode(_content(part), _stated_charset(part))
    except UnreadableError as error:
        return Parsed([], warnings=(f"part of its body was not read: {error}",))
    text = clean(text)
    if part.get_content_subtype() == "html":
        return Parsed(html_blocks(text)[0], warnings=warnings)
    if str(part.get_param("format")).lower() == "flowed":  # a line that ends in a space goes on
        text = re.sub(
            r"(?<!^--) \n(?!\n)", "" if part.get_param("delsp") == "yes" else " ", text, flags=re.MULTILINE
        )
    return Parsed(text_blocks(text), warnings=warnings)


def _attachment(part: Message) -> Parsed:
    path = _file_name(part)
    return enclosed("attachment", str(path), lambda: _attached_file(part, path))


def _file_name(part: Message) -> Path:
    kind = part.get_content_type()
    path = Path(Path(one_line(part.get_filename() or "")).name or "unnamed")
    return path if path.suffix else Path(f"{path}{mimetypes.guess_extension(kind) or ''}")


def _attached_file(part: Message, path: Path) -> Parsed:
    if part.get_content_type() in _ENCRYPTED_TYPES:
        raise UnreadableError("it is encrypted; save a decrypted copy from your mail program")
    if part.get_content_type() == "message/rfc822":
        return read(_parts(part)[0])
    return _formats.parse(path, _content(part))
