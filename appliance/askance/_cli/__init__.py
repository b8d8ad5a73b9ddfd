"""The `askance` command: parses a call, hands it on, and turns errors into exit statuses."""

import io
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from askance._cli import audit, bundle, demo, forge, graph, library, packs, quality, questions, serve, tui
from askance._cli.common import Exit, LibraryOption, PackOption, complain
from askance._errors import InputError, SetupError


class _Commands(TyperGroup):
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        """`eval` takes a file, and so cannot be a group: `eval readers` is one name of two words."""
        is_two_words = " ".join(args[:2]) in self.commands
        return super().resolve_command(ctx, [" ".join(args[:2]), *args[2:]] if is_two_words else args)


app = typer.Typer(cls=_Commands, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for command in (
    demo.demo,
    library.add,
    questions.ask,
    questions.search,
    graph.extract,
    library.show,
    library.remove,
    library.supersede,
    library.status,
    library.doctor,
    quality.calibrate,
    quality.bench,
    tui.tui,
    serve.serve,
    serve.mcp,
):
    app.command()(command)
app.command("eval")(quality.evaluate)
app.command("eval readers")(quality.compare_readers)
app.command("list")(library.list_documents)
app.command("export")(library.export_library)
app.command("import")(library.import_library)
app.add_typer(graph.app, name="graph")
app.add_typer(audit.policy, name="policy")
app.add_typer(audit.app, name="audit")
app.add_typer(serve.tokens, name="token")
app.add_typer(packs.app, name="pack")
app.add_typer(forge.app, name="forge")
app.add_typer(bundle.app, name="bundle")


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    library: LibraryOption = None,
    pack: PackOption = None,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Ask your documents a question and get a cited answer, offline."""
    # Given before the command, these stand in for the variables, which a flag after it still beats.
    for variable, value in (("ASKANCE_LIBRARY", library), ("ASKANCE_PACK", pack)):
        if value:
            os.environ[variable] = value
    if show_version:
        print(f"askance {version('askance')}")
        raise typer.Exit
    if context.invoked_subcommand:
        return
    if tui.is_on_a_terminal():
        raise typer.Exit(tui.tui())
    print(context.get_help())


def run(arguments: Sequence[str]) -> int:
    try:
        return int(app(arguments, prog_name="askance", standalone_mode=False) or Exit.DONE)
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        complain(f"{error.format_message()}\nSee `{context.command_path if context else 'askance'} --help`.")
        return Exit.REFUSED
    except InputError as error:
        complain(str(error))
        return Exit.REFUSED
    except SetupError as error:
        complain(str(error))
        return Exit.BROKEN
    except OSError as error:
        complain(f"{error}.\nCheck the path, its permissions and the free disk space.")
        return Exit.BROKEN


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a pipe gets UTF-8, whatever the locale
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")
    sys.exit(run(sys.argv[1:]))
