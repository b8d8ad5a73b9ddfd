"""Source code and settings. Lines stay as they are, and a heuristic finds the top-level definitions."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from askance._formats.blocks import Block, Parsed

_MODIFIERS = (
    r"(?:abstract|async|data|default|export|final|internal|local|open|private"
    r"|pub(?:\(\w+\))?|public|sealed|static|typedef|unsafe)"
)
_KEYWORDS = (
    "class|def|defmodule|enum|fn|fun|func|function|impl|interface"
    "|message|module|object|record|struct|sub|trait|type"
)
_DEFINITIONS = [
    re.compile(pattern)
    for pattern in (
        rf"(?:{_MODIFIERS} )*(?:{_KEYWORDS})(?:<[^>]*>)?\*? +(?:\([^)]*\) +)?([A-Za-z_$][\w.$]*+)(?![^=]*;$)",
        r"(?:export )?const ([\w$]+) = (?:async )?(?:function\b|\([^)]*\)[^=]*=>)",
        r"(?i)create (?:or replace )?(?:table|view|function|procedure|trigger) (?:if not exists )?([\w.]+)",
        r"(?:[A-Za-z_][\w:<>,]*+[ *&]++)+([\w:~]+)\([^;\"]*[,){]$",  # C and its kin: a type, then the name
        r"([\w-]+) ?\(\) *\{",  # the shell
        r"\[\[?([A-Za-z][\w. -]*)\]\]?$",  # a section of settings
    )
]
_TARGET = re.compile(r"([A-Za-z][\w./-]*):(?!=)")  # in a Makefile, above an indented recipe; or a YAML key
_PREAMBLE = ("#", "//", "/*", " *", "--", "@", ";", "template")
_NOT_DEFINITIONS = "else try except finally if elif for while with return assert".split()  # noqa: SIM905
_LONGEST_DEFINITION = 300


def parse(text: str) -> Parsed:
    lines = [line.rstrip() for line in text.split("\n")]
    names = {
        _start_of_preamble(lines, at): name
        for at, (line, following) in enumerate(pairwise([*lines, ""]))
        if (name := _defined_name(line, following))
    }
    blocks: list[Block] = []
    for start, stop in pairwise(sorted({0, *names, len(lines)})):
        blocks += [Block("heading", names[start], 1)] if start in names else []
        blocks += _paragraphs(lines[start:stop])
    return Parsed(blocks)


def _defined_name(line: str, following: str) -> str | None:
    if len(line) > _LONGEST_DEFINITION or re.split(r"\W", line, maxsplit=1)[0] in _NOT_DEFINITIONS:
        return None
    has_body = following.startswith("\t") or (line.endswith(":") and following.startswith(" "))
    patterns = [*_DEFINITIONS, _TARGET] if has_body else _DEFINITIONS
    return next((found[1] for pattern in patterns if (found := pattern.match(line))), None)


def _start_of_preamble(lines: list[str], at: int) -> int:
    """The comments and decorators right above a definition belong to it."""
    while at and lines[at - 1].startswith(_PREAMBLE):
        at -= 1
    return at


def _paragraphs(lines: list[str]) -> Iterator[Block]:
    for has_text, group in groupby(lines, bool):
        yield from [Block("prose", "\n".join(group))] if has_text else []
