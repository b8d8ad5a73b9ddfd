"""Markdown, by way of HTML."""

import re
import textwrap

from markdown_it import MarkdownIt
from markdown_it.token import Token

from askance._formats.blocks import RECORD, Block, Parsed, opening_heading
from askance._formats.html import BLOCK_TAGS, html_blocks

_FRONT_MATTER = re.compile(r"---[ \t]*\n(\w[\w-]*:.*?)\n---[ \t]*\n", re.DOTALL)
_TITLE = re.compile(r"""^title: *["']?(.+?)["']? *$""", re.MULTILINE)
_ADMONITION = re.compile(  # as MkDocs has them: a kind, perhaps a title, and an indented body
    r'^(?:!!!|\?\?\?\+?) +(\w+)(?: +"(.*)")? *\n((?:(?: {4}|\t).*\n?|[ \t]*\n)*)', re.MULTILINE
)
_TAG = re.compile(r"</?([A-Za-z][\w-]*)")
_KNOWN_TAGS = BLOCK_TAGS | set("a b br code em i img kbd mark span strong sub sup tbody thead u".split())  # noqa: SIM905


def parse(source: str) -> Parsed:
    front = _FRONT_MATTER.match(source)
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table")
    tokens = parser.parse(_ADMONITION.sub(_as_paragraphs, source[front.end() if front else 0 :]))
    for token in tokens:
        _mend([token, *(token.children or [])])
    blocks, _ = html_blocks(parser.renderer.render(tokens, parser.options, {}))
    stated = _TITLE.search(front[1]) if front else None
    title = stated[1] if stated else opening_heading(blocks)
    return Parsed([Block("prose", front[1].rstrip()), *blocks] if front else blocks, title)


def _as_paragraphs(admonition: re.Match[str]) -> str:
    """Its body would otherwise be taken for code."""
    kind, title, body = admonition.groups("")
    return f"{kind.capitalize()}: {title}\n\n{textwrap.dedent(body.expandtabs(4))}\n"


def _mend(tokens: list[Token]) -> None:
    """Keeps what the author meant and a renderer would lose."""
    for at, token in enumerate(tokens):
        if token.type in ("html_block", "html_inline"):
            token.content = _TAG.sub(_keep_placeholder, token.content)
        elif token.type == "image":
            token.type = "text"
        elif token.type == "softbreak" and RECORD.match("".join(t.content for t in tokens[at + 1 : at + 6])):
            token.type = "hardbreak"


def _keep_placeholder(tag: re.Match[str]) -> str:
    """The `<host>` of "connect to <host>" is text, not a tag."""
    return tag[0] if tag[1].lower() in _KNOWN_TAGS else f"&lt;{tag[0][1:]}"
