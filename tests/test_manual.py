"""The manual's links lead somewhere, and so does each mention of a page or a script."""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "training/README.md"]
SOURCES = [
    *(file for top in ("appliance", "tui", "model_packs") for file in (ROOT / top).rglob("*.py")),
    *(file for top in ("scripts", "training", "benchmarks") for file in (ROOT / top).glob("*.py")),
    *ROOT.glob("model_packs/*/blueprints/*/card.md"),
    *ROOT.glob("packaging/*"),
]


def found_in(file, pattern):
    return re.findall(pattern, file.read_text(encoding="utf-8"), re.MULTILINE)


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    if not (anchor and target.exists()):
        return target.exists()
    headings = found_in(target, r"^#+ (.+)")
    return anchor in {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_page_and_a_heading():
    links = [(page, link) for page in PAGES for link in found_in(page, r"\]\((?!https?:)([^)]+)\)")]
    assert [(page.name, link) for page, link in links if not leads_somewhere(page, link)] == []


def test_every_page_and_script_that_is_named_exists():
    pattern = r"\b(?:docs/[\w-]+\.md|(?:scripts|training|benchmarks)/\w+\.py)"
    named = [(file, path) for file in PAGES + SOURCES for path in found_in(file, pattern)]
    assert [(file.name, path) for file, path in named if not (ROOT / path).exists()] == []
