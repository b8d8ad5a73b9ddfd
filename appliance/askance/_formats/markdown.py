"""Markdown by way of HTML, with what GitHub, MkDocs and Sphinx add to it."""

import re
from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.subscript import sub_plugin
from mdit_py_plugins.superscript import superscript_plugin

from askance._formats import text
from askance._formats.blocks import RECORD, Block, Parsed, opening_heading
from askance._formats.html import BLOCK_TAGS, html_blocks
from askance._formats.markdown_sites import plain_lines, plain_words, role_text

_DEEPEST = 100
_FRONT_MATTER = re.compile(r"---[ \t]*\n(\w[\w-]*:.*?)\n---[ \t]*\n", re.DOTALL)
_SETTING = re.compile(r"""^(\w+): *["']?(.+?)["']? *$""", re.MULTILINE)
_ROLE = re.compile(r"\{([\w:-]+)\}$")
_TAG = re.compile(r"</?([A-Za-z][\w-]*)")
_KNOWN_TAGS = BLOCK_TAGS | set(
    """a abbr b br code del em font i img input ins kbd mark s script small span strike strong style sub sup
    tbody thead tt u""".split()  # noqa: SIM905
)
_PARSER = (
    MarkdownIt("commonmark", {"maxNesting": _DEEPEST, "tasklists": True, "alerts": True})
    .enable(["table", "strikethrough"])
    .use(admon_plugin)
    .use(deflist_plugin)
    .use(sub_plugin)
    .use(superscript_plugin)
)


def parse(source: str) -> Parsed:
    front = _FRONT_MATTER.match(source)
    settings = dict(_SETTING.findall(front[1])) if front else {}
    tokens = _PARSER.parse(plain_lines(source[front.end() if front else 0 :], settings))
    if any(token.level >= _DEEPEST - 1 for token in tokens):  # the parser drops what lies deeper
        warning = f"it is nested more than {_DEEPEST} deep, so it was read as plain text; flatten it"
        return replace(text.parse(source), warnings=(warning,))
    for token in tokens:
        _mend([token, *(token.children or [])])
    blocks, _ = html_blocks(_PARSER.renderer.render(tokens, _PARSER.options, {}))
    title = settings.get("title") or opening_heading(blocks)
    return Parsed([Block("prose", front[1].rstrip()), *blocks] if front else blocks, title)


def _mend(tokens: list[Token]) -> None:
    """Keeps what the author meant and a renderer would lose."""
    for at, token in enumerate(tokens):
        if token.type in ("html_block", "html_inline"):
            token.content = _TAG.sub(_keep_placeholder, token.content)
        elif token.type == "image":
            token.type = "text"
        elif token.type == "text":
            token.content = plain_words(token.content)
        elif token.type == "code_inline" and (role := _ROLE.search(tokens[at - 1].content)):
            tokens[at - 1].content = tokens[at - 1].content[: role.start()]
            token.type, token.content = "html_inline", role_text(role[1], token.content)
        elif token.type == "softbreak" and RECORD.match("".join(t.content for t in tokens[at + 1 : at + 6])):
            token.type = "hardbreak"


def _keep_placeholder(tag: re.Match[str]) -> str:
    """The `<host>` of "connect to <host>" is text, not a tag."""
    return tag[0] if tag[1].lower() in _KNOWN_TAGS else f"&lt;{tag[0][1:]}"
