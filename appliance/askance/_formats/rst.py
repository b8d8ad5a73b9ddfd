"""reStructuredText, by way of HTML. Nothing is included from other files, and no text is lost to an error."""

import re
from collections.abc import Iterator
from html import escape

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Directive, Parser, directives
from docutils.parsers.rst.languages import en

from askance._formats.blocks import Parsed, opening_heading
from askance._formats.html import html_blocks

_DIRECTIVE = re.compile(r"^ *(?:[-*] +)?\.\. +([\w:.+-]+?) ?::(?=\s|$)", re.MULTILINE)
_ROLE = re.compile(r":[\w:.+-]+:`[~!]?(.+?)(?:\s<[^<>]*>)?`", re.DOTALL)
_TAGS = {
    "bullet_list": "ul",
    "definition": "dd",
    "doctest_block": "pre",
    "entry": "td",
    "enumerated_list": "ol",
    "list_item": "li",
    "literal_block": "pre",
    "row": "tr",
    "subscript": "sub",
    "superscript": "sup",
    "table": "table",
    "term": "dt",
}
_NUMERALS = {"loweralpha": "a", "upperalpha": "A", "lowerroman": "i", "upperroman": "I"}
_UNSEEN = (nodes.comment, nodes.substitution_definition, nodes.pending, nodes.colspec)
_UNWRAPPED = (nodes.Inline, nodes.tgroup, nodes.thead, nodes.tbody)
_CAPTIONS = {
    "deprecated": "Deprecated since version",
    "seealso": "See also:",
    "versionadded": "Added in version",
    "versionchanged": "Changed in version",
    "versionremoved": "Removed in version",
}
_SILENT = 5  # above the level of every message


class _Contents(Directive):
    """Stands in for the directives of Sphinx and its extensions, whose text docutils would drop."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        if self.name in ("index", "toctree", "highlight", "currentmodule"):  # they show no text of their own
            return []
        if self.name.endswith(("code", "doctest")):
            return [nodes.literal_block(text="\n".join(self.content))]
        holder = nodes.container()
        self.state.nested_parse(self.content, self.content_offset, holder)
        if caption := _CAPTIONS.get(self.name):
            return [nodes.paragraph(text=f"{caption} {holder.astext()}")]
        return [holder]


def parse(source: str) -> Parsed:
    settings = frontend.get_default_settings(Parser)
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.report_level = settings.halt_level = _SILENT
    settings.syntax_highlight = "none"
    settings.line_length_limit = len(source) * 8 + 1  # past its limit, docutils drops the whole document
    document = utils.new_document("document", settings)
    for name in {name.lower() for name in _DIRECTIVE.findall(source)}:
        if name not in en.directives:
            directives.register_directive(name, _Contents)
    Parser().parse(source, document)
    blocks, _ = html_blocks("".join(_markup(document, depth=0)))
    return Parsed(blocks, opening_heading(blocks))


def _markup(node: nodes.Node, depth: int) -> Iterator[str]:
    """docutils' own HTML writer leaves out whatever had an error in it."""
    if not isinstance(node, nodes.Element):
        yield escape(node.astext())
    elif isinstance(node, nodes.problematic):  # such as a role that only Sphinx knows
        yield escape(_ROLE.sub(r"\1", node.astext()))
    elif isinstance(node, nodes.substitution_reference):
        meaning = node.document.substitution_defs.get(node["refname"]) if node.document else None
        yield escape((node if meaning is None else meaning).astext())
    elif isinstance(node, nodes.system_message):
        if node["level"] > 2:  # a mere warning quotes text that is kept anyway
            yield from (
                f"<pre>{escape(source.astext())}</pre>" for source in node.findall(nodes.literal_block)
            )
    elif isinstance(node, nodes.field):
        yield f"<p>{escape(node[0].astext())}: {escape(node[1].astext())}</p>"
    elif not isinstance(node, _UNSEEN):
        tag = _tag(node, depth)
        spans = f"colspan={node.get('morecols', 0) + 1} rowspan={node.get('morerows', 0) + 1}"
        numerals = f"start={node.get('start', 1)} type={_NUMERALS.get(node.get('enumtype', ''), 1)}"
        yield f"<{tag} {numerals} {spans}>" if tag else ""
        if isinstance(node, nodes.Admonition) and not isinstance(node, nodes.admonition):
            yield f"{node.tagname.capitalize()}:"
        for child in node.children:
            yield from _markup(child, depth + isinstance(node, nodes.section))
        yield f"</{tag}>" if tag else ""


def _tag(node: nodes.Element, depth: int) -> str | None:
    if isinstance(node, _UNWRAPPED):
        return _TAGS.get(node.tagname)
    if isinstance(node, nodes.title) and isinstance(node.parent, nodes.section | nodes.table):
        return f"h{min(depth, 6)}" if isinstance(node.parent, nodes.section) else "caption"
    if isinstance(node, nodes.entry) and isinstance(node.parent.parent, nodes.thead):
        return "th"
    return _TAGS.get(node.tagname, "div")
