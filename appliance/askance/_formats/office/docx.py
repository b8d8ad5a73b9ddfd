"""DOCX: the parts of the package that hold what Word shows."""

from askance._formats.blocks import Parsed
from askance._formats.container import Element, attribute, name_of, read_xml
from askance._formats.office import word
from askance._formats.office.open_xml import links, open_package


def parse(data: bytes) -> Parsed:
    archive = open_package(data)
    roots = dict(links(archive, ""))
    linked = list(links(archive, roots["officeDocument"]))

    def parts(*kinds: str) -> list[Element]:
        return [read_xml(archive, name) for kind, name in linked if kind in kinds]

    notes = (note for part in parts("footnotes", "endnotes", "comments") for note in part)
    about = roots.get("core-properties")
    body = read_xml(archive, roots["officeDocument"]).find("{*}body")
    objects = (attribute(each, "ProgID") for each in body.iter("{*}OLEObject"))
    return word.read(
        word.Markup(
            body=body,
            styles=next(iter(parts("styles")), None),
            numbering=next(iter(parts("numbering")), None),
            notes={(name_of(note), attribute(note, "id")): note for note in notes},
            margins=parts("header", "footer"),
            title=(about and read_xml(archive, about).findtext("{*}title")) or "",
            has_equation_objects=any(name.startswith("Equation") for name in objects),
        )
    )
