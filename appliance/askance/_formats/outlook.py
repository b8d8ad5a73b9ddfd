"""An Outlook MSG file, read as the e-mail that it stands for."""

import io
from collections.abc import Iterator
from email.message import EmailMessage, MIMEPart
from email.utils import format_datetime

from compressed_rtf import decompress
from olefile import OleFileIO
from oxmsg import Message
from oxmsg.attachment import Attachment
from oxmsg.domain import constants
from oxmsg.storage import Storage, Stream

from askance._formats import mail
from askance._formats.blocks import Parsed
from askance._text.clean import one_line

_RECIPIENTS = {"To": 1, "Cc": 2}
_ATTACHED_MESSAGE = "__substg1.0_3701000D"
_PROPERTIES = "__properties_version1.0"
_ATTACHED_HEADER = 24  # bytes before an attached message's properties; a file's own has 8 more


def parse(data: bytes) -> Parsed:
    with OleFileIO(io.BytesIO(data)) as container:
        return mail.read(_mail(Storage.from_ole(container)))


def _mail(storage: Storage) -> EmailMessage:
    source, message = Message(storage), EmailMessage(mail.POLICY)
    headers = {
        "From": source.sender,
        **{name: ", ".join(_recipients(source, kind)) for name, kind in _RECIPIENTS.items()},
        "Date": source.sent_date and format_datetime(source.sent_date),
        "Subject": source.subject,
    }
    for name, text in headers.items():
        message[name] = one_line(text or "")
    message.add_header("Content-Type", "multipart/mixed")
    message.set_payload([_body(source), *map(_attachment, storage.iter_attachment_storages())])
    return message


def _recipients(source: Message, kind: int) -> Iterator[str]:
    for each in source.recipients:
        if (each.properties.int_prop_value(constants.PID_RECIPIENT_TYPE) or 1) == kind:
            is_plain = each.email_address in ("", each.name)
            yield each.name if is_plain else f"{each.name} <{each.email_address}>"


def _body(source: Message) -> MIMEPart:
    """The richest, since the plain one has struck text as if it were in force."""
    part = MIMEPart()
    if page := source.html_body:
        part.set_content(page, "html")
    elif packed := source.properties.binary_prop_value(constants.PID_RTF_COMPRESSED):
        part.set_content(decompress(packed), "text", "rtf")
    else:
        part.set_content(source.body or "")
    return part


def _attachment(storage: Storage) -> MIMEPart:
    source, part = Attachment(storage), MIMEPart()
    if inner := next((each for each in storage.storages if each.name == _ATTACHED_MESSAGE), None):
        properties = inner.properties_stream_bytes
        as_a_file = Stream(
            _PROPERTIES, properties[:_ATTACHED_HEADER] + bytes(8) + properties[_ATTACHED_HEADER:]
        )
        part.set_content(_mail(Storage(inner.path, (*inner.streams, as_a_file), inner.storages)))
    else:
        content_id = one_line(source.properties.str_prop_value(constants.PID_ATTACH_CONTENT_ID) or "")
        is_picture = content_id and (source.mime_type or "").startswith("image/")
        part.set_content(
            source.file_bytes or b"",
            *(("image", "png", "base64", "inline") if is_picture else ("application", "octet-stream")),
            filename=one_line(source.file_name or "") or "unnamed",
            cid=content_id or None,
        )
    return part
