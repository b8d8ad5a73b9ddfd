"""A short line just above a table may be all that tells its rows from another table's. A heuristic."""

import re
from collections.abc import Iterator
from dataclasses import replace

from askance._chunk import SECTION_SEPARATOR
from askance._formats.blocks import WARNING, Block

_NUMBERED = re.compile(r"(?:Table|Tab\.|Exhibit|Schedule) [A-Z]?\d")
_LONGEST_CAPTION_WORDS = 16


def with_captions(blocks: list[Block]) -> Iterator[Block]:
    caption = None
    for block in blocks:
        if block.kind == "row":
            yield replace(
                block, caption=SECTION_SEPARATOR.join(filter(None, (caption, block.caption))) or None
            )
        else:
            caption = block.text.removesuffix(":") if _is_caption(block) else None
            yield block


def _is_caption(block: Block) -> bool:
    if block.kind != "prose" or block.caption or "\n" in block.text or WARNING.match(block.text):
        return False
    is_sentence = block.text.endswith((".", "!", "?")) and not _NUMBERED.match(block.text)
    return not is_sentence and len(block.text.split()) <= _LONGEST_CAPTION_WORDS
