"""Writes docs/tui.svg: the full-screen program as it really answers from the bundled sample.

It needs the standard pack. The picture has no path of this machine, and loads nothing.
"""

import asyncio
import re
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from textual.events import Paste

from askance import Appliance
from askance._cli.tui import host_for
from askance_tui._app.app import AskanceApp

PICTURE = Path(__file__).parent.parent / "docs" / "tui.svg"
SIZE = (108, 29)
TYPED = (
    "How many filters are in stock?",
    "fuel",
    "How much oil does the generator hold?",
)


async def until(is_so: Callable[[], object]) -> None:
    async with asyncio.timeout(120):
        while not is_so():
            await asyncio.sleep(0.1)


async def screenshot(app: AskanceApp) -> str:
    async with app.run_test(size=SIZE) as pilot:
        await until(lambda: app.backend.status)
        for line in TYPED:
            app.post_message(Paste(line))
            await pilot.pause()
            await pilot.press("enter")
            await until(lambda: app.ask.card and app.ask.card.typed == line and app.ask.card.outcome)  # noqa: B023
        await pilot.pause(5)  # for the source, and for the status line to settle
        return app.export_screenshot(simplify=True)


def self_contained(svg: str) -> str:
    """Without the web fonts, and without the clip path that each piece of text is given."""
    svg = re.sub(r"@font-face \{.*?\}|<!--.*?-->", "", svg, flags=re.DOTALL)
    svg = re.sub(
        r'<clipPath id="[^"]*-line-\d+">.*?</clipPath>| clip-path="[^"]*-line-\d+\)"',
        "",
        svg,
        flags=re.DOTALL,
    )
    svg = re.sub(r"<text [^>]*>(?:&#160;|\s)*</text>", "", svg)
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)
    svg = svg.replace("font-size: 20px", "font-size: 20.26px")  # at which these fonts fill a cell
    svg = svg.replace("Fira Code, monospace", "Menlo, DejaVu Sans Mono, Consolas, monospace")
    return re.sub(r"\s*\n\s*", "\n", re.sub(r"terminal-\d+", "t", svg))


def main() -> None:
    host = host_for(None)
    with TemporaryDirectory() as library, Appliance.open(library) as box:
        box.add(host.sample)
        box.ask(TYPED[0], cache=False)  # loads the models
        svg = self_contained(asyncio.run(screenshot(AskanceApp(box, host))))
    PICTURE.write_text(svg, encoding="utf-8")
    print(f"{PICTURE.name}: {len(svg.encode()):,} bytes")


if __name__ == "__main__":
    main()
