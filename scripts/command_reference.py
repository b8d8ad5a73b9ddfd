"""The commands' own help as Markdown, which cog puts into docs/commands.md."""

import re
from collections.abc import Iterator
from typing import Any

import typer

from askance._cli import app

_COMMON = {"--library", "--pack", "--json"}  # the page explains these once
_TYPE = re.compile(r"<(str|int|float)\b.*>")


def reference() -> str:
    return "\n\n".join(_sections(typer.main.get_command(app), "askance"))


def _sections(command: Any, name: str) -> Iterator[str]:
    context = command.context_class(command, info_name=name)
    own = [each for each in command.params if _COMMON.isdisjoint(each.opts)]
    children = getattr(command, "commands", {})
    if own or not children:
        arguments = [_usage(each) for each in own if each.param_type_name == "argument"]
        yield f"### `{' '.join([name, *arguments])}`"
        yield command.help
    if items := [_item(each, context) for each in own if each.help]:
        yield "\n".join(items)
    for child_name, child in sorted(children.items()):
        yield from _sections(child, f"{name} {child_name}")


def _item(parameter: Any, context: Any) -> str:
    usage, text = parameter.get_help_record(context)
    if parameter.param_type_name == "argument":
        return f"- `{_name(parameter)}`: {parameter.help}"
    usage = _TYPE.sub(lambda found: "TEXT" if found[1] == "str" else "N", usage)
    return f"- `{usage}`: {' '.join(text.split())}"


def _usage(argument: Any) -> str:
    usage = _name(argument) + ("..." if argument.nargs == -1 else "")
    return usage if argument.required else f"[{usage}]"


def _name(argument: Any) -> str:
    return str(argument.metavar or argument.name).strip("[].").upper()
