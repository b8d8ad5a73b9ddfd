"""Markdown by way of HTML, with what GitHub, MkDocs and Sphinx add to it turned into what they show."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from html import escape

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.subscript import sub_plugin
from mdit_py_plugins.superscript import superscript_plugin
from rich.emoji import Emoji

from askance._formats import text
from askance._formats.blocks import RECORD, Block, Parsed, opening_heading
from askance._formats.html import BLOCK_TAGS, html_blocks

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

_FENCE = re.compile(r"(?P<indent>[ \t>]*)(?P<marks>`{3,}|~{3,}|:{3,}|/{3,}) *(?P<info>[^`]*)")
_DIRECTIVE = re.compile(r"\{?\.?(?P<kind>[\w:-]+)\}?[ |\[]*(?P<title>.*?)\]?\s*")
_OPTION = re.compile(r"\s*:[\w-]+:(?:\s.*)?")
_ADMONITION = re.compile(r'(\s*)(?:!!!|\?\?\?\+?|===[+!]?(?= ")) *([\w-]*)[\w -]*?(?: *"(.*)")?\s*')
_CODE_DIRECTIVES = ("code", "code-block", "code-cell", "sourcecode", "math", "mermaid", "toctree", "eval-rst")
_SIGNALS = ("attention", "caution", "danger", "error", "hint", "important", "info", "note", "tip", "warning")
_UNSHOWN_LINE = re.compile(r"\s*(?:\[TOC\]|\([\w.:-]+\)=|-+8<-+.*|\{:[^{}]*\})\s*")
_DEFINITION = re.compile(r"^(\s*)(?:\[\^([^\]\s]+)\]|\*\[([^\]]+)\]):")  # of a footnote, or an abbreviation
_CODE_SPAN = re.compile(r"(`+[^`]*`+)")
_COMMENT = re.compile(r"\{%-? *comment *-?%\}(?:(?!\{%-? *comment).)*?\{%-? *endcomment *-?%\}", re.DOTALL)
_VARIABLE = re.compile(r"\{\{ *(?:page\.)?(?:meta\.)?(\w+) *\}\}")
_IN_LINES = [
    (re.compile(pattern), shown)
    for pattern, shown in (
        (r"\{%-? *(?:else|elif|elsif)\b[^{}]*%\}", " / "),
        (r"\{%-? *data +([\w.-]+) *-?%\}", r"[\1]"),
        (r"\{\{[<%] *(note|warning|caution|tip) *[>%]\}\}", lambda found: f"{found[1].capitalize()}:"),
        (r"\{\{[<%][^{}]*[>%]\}\}|\{%[^{}]*%\}|\{#\s[^{}]*#\}", ""),
        (r"\{--[^{}]*--\}", ""),
        (r"\{~~[^{}~]*~>([^{}]*)~~\}|\{\+\+([^{}]*)\+\+\}|\{==([^{}]*)==\}", r"\1\2\3"),
        (r"\{>>([^{}]*)<<\}", r" (Comment: \1)"),
        (r"(?<![\w=^])(==|\^\^)(?=\w)([^=^]+)(?<=\S)\1(?![\w=^])", r"\2"),
        (r"(?<![\w+])\+\+(\w[\w-]*(?:\+[\w-]+)*)\+\+(?!\w)", lambda found: found[1].title()),
        (r"(?<![\\\s])\[\^([\w-]+)\]", r"\\[\1\\]"),
    )
]
_ATTRIBUTES = re.compile(
    r"\s?\{:? ?(?:[#.][A-Za-z][\w:.-]*|(?:width|height|target|align|loading|title)=)[^{}]*\}"
)
_ICON = re.compile(
    r":(?:material|octicons|fontawesome|simple|lucide)-(?:(?:solid|regular|brands)-)?([\w-]+):"
)
_MEANINGFUL_ICONS = {"check": "✓", "close": "✗", "x": "✗", "xmark": "✗"}
_EMOJI = re.compile(r"(?<![\w:]):[a-z][\w+-]*:(?![\w:])")
_TARGET = re.compile(r"\s*<[^<>]*>$")
_SCRIPT_ROLES = {"sub": "sub", "subscript": "sub", "sup": "sup", "superscript": "sup"}


def parse(source: str) -> Parsed:
    front = _FRONT_MATTER.match(source)
    settings = dict(_SETTING.findall(front[1])) if front else {}
    tokens = _PARSER.parse(_plain_lines(source[front.end() if front else 0 :], settings))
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
            token.content = _plain_words(token.content)
        elif token.type == "code_inline" and (role := _ROLE.search(tokens[at - 1].content)):
            tokens[at - 1].content = tokens[at - 1].content[: role.start()]
            token.type, token.content = "html_inline", _role_text(role[1], token.content)
        elif token.type == "softbreak" and RECORD.match("".join(t.content for t in tokens[at + 1 : at + 6])):
            token.type = "hardbreak"


def _keep_placeholder(tag: re.Match[str]) -> str:
    """The `<host>` of "connect to <host>" is text, not a tag."""
    return tag[0] if tag[1].lower() in _KNOWN_TAGS else f"&lt;{tag[0][1:]}"


def _plain_lines(source: str, settings: Mapping[str, str]) -> str:
    """Code stays as it is. A template's variable is filled in if the front matter has its value."""
    return "\n".join(_lines(_COMMENT.sub("", source).split("\n"), settings))


def _lines(lines: list[str], settings: Mapping[str, str]) -> Iterator[str]:
    code_fence = ""
    containers: list[str] = []  # the marks that opened each
    has_options = False
    for line in lines:
        fence = _FENCE.fullmatch(line)
        closes = fence["marks"] if fence and not fence["info"].strip() else ""
        if code_fence:
            code_fence = "" if closes.startswith(code_fence) else code_fence
            yield line
        elif containers and closes.startswith(containers[-1]):
            containers.pop()
            yield ""
        elif fence and (opening := _container_opening(fence)) is not None:
            containers.append(fence["marks"])
            has_options = True
            yield f"\n{fence['indent']}{opening}\n"
        elif fence and fence["marks"][0] in "`~" and "~~" not in fence["info"]:
            code_fence = fence["marks"]
            yield line
        elif not (has_options := has_options and bool(_OPTION.fullmatch(line))):
            yield "" if _UNSHOWN_LINE.fullmatch(line) else _line(line, settings)


def _container_opening(fence: re.Match[str]) -> str | None:
    """What stands at the top of a directive whose body is prose."""
    directive = _DIRECTIVE.fullmatch(fence["info"])
    is_code = fence["marks"][0] in "`~" and not re.match(r"\{[\w:-]{3,}\}", fence["info"])
    if not directive or is_code or directive["kind"] in _CODE_DIRECTIVES:
        return None
    return _caption(directive["kind"], directive["title"])


def _caption(kind: str, title: str) -> str:
    """A title does not say whether it heads a warning."""
    is_named = kind.lower() in _SIGNALS and title.lower() != kind.lower()
    return f"{kind.capitalize()}: {title}".strip() if is_named else title


def _line(line: str, settings: Mapping[str, str]) -> str:
    if admonition := _ADMONITION.fullmatch(line):
        indent, kind, title = admonition.groups("")
        if kind or title:
            return f'{indent}!!! note "{_caption(kind, title) or kind.capitalize()}"'
    parts = _CODE_SPAN.split(
        _DEFINITION.sub(lambda d: f"\n{d[1]}" + (f"{d[3]}:" if d[3] else f"\\[{d[2]}\\]"), line)
    )
    if line.startswith(("    ", "\t")) and "{%" in line:  # it may be code
        return line
    for at in range(0, len(parts), 2):
        parts[at] = _VARIABLE.sub(lambda variable: settings.get(variable[1], variable[0]), parts[at])
        for pattern, shown in _IN_LINES:
            parts[at] = pattern.sub(shown, parts[at])
    return "".join(parts)


def _plain_words(text: str) -> str:
    """Without attribute lists, and without icons but for those that say yes or no."""
    text = _ICON.sub(lambda icon: _MEANINGFUL_ICONS.get(icon[1].partition("-")[0], ""), text)
    return _EMOJI.sub(lambda name: Emoji.replace(name[0]), _ATTRIBUTES.sub("", text))


def _role_text(role: str, content: str) -> str:
    """The HTML for one of Sphinx's roles, such as a reference with a text of its own."""
    tag = _SCRIPT_ROLES.get(role, "span")
    return f"<{tag}>{escape(_TARGET.sub('', content.lstrip('~!')) or content)}</{tag}>"
