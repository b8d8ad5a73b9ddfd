"""An mbox file: each message under its subject."""

import codecs
import re
from functools import partial

from askance._formats import mail
from askance._formats.blocks import Parsed
from askance._formats.container import enclosed, joined

# A body's own "From " should be escaped. Where it is not, no header follows it.
_SEPARATOR = re.compile(rb"^From [^\r\n]*\r?\n(?=[!-9;-~]+:)", re.MULTILINE)
_ESCAPED = re.compile(rb"^>(?=>*From )", re.MULTILINE)


def parse(data: bytes) -> Parsed:
    parts = _SEPARATOR.split(data.removeprefix(codecs.BOM_UTF8))
    messages = (mail.load(_ESCAPED.sub(b"", part)) for part in parts if part.strip())
    return joined(
        enclosed("message", mail.header(message, "Subject") or "No subject", partial(mail.read, message))
        for message in messages
    )
