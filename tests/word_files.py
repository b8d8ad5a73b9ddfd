"""Word documents from their markup, and the container of Outlook's messages."""

import struct

from documents import build

NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
)
_KINDS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_LINK = f'<Relationship Id="{{0}}" Type="{_KINDS}/{{0}}" Target="{{1}}"/>'
_LINKS = (
    '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{}</Relationships>'
)
_END, _FREE = 0xFFFFFFFE, 0xFFFFFFFF


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*parts, properties=""):
    runs = "".join(part if part.startswith("<") else run(part) for part in parts)
    return f"<w:p><w:pPr>{properties}</w:pPr>{runs}</w:p>"


def table(*rows):
    cells = (
        "".join(c if c.startswith("<w:tc") else f"<w:tc>{paragraph(c)}</w:tc>" for c in row) for row in rows
    )
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def members(body, **parts):
    return {
        "_rels/.rels": _LINKS.format(_LINK.format("officeDocument", "word/document.xml")),
        "word/_rels/document.xml.rels": _LINKS.format(
            "".join(_LINK.format(name, f"{name}.xml") for name in parts)
        ),
        "word/document.xml": f"<w:document {NAMESPACES}><w:body>{body}</w:body></w:document>",
        **{f"word/{name}.xml": f"<w:{name} {NAMESPACES}>{xml}</w:{name}>" for name, xml in parts.items()},
    }


def docx(body, **parts):
    return build.zipped(members(body, **parts))


def compound_file(tree):
    """A dictionary of small streams and of further dictionaries, as an OLE file."""
    entries, small, chain = [["Root Entry", 5, _FREE, _FREE, 0, 0]], b"", []

    def add(parent, children):
        nonlocal small
        link = parent, 3
        for name, content in children.items():
            link[0][link[1]] = len(entries)
            entries.append(entry := [name, 1, _FREE, _FREE, 0, 0])
            link = entry, 2
            if isinstance(content, dict):
                add(entry, content)
            else:
                count = -(-len(content) // 64)
                entry[1], entry[4], entry[5] = 2, len(chain) if count else _END, len(content)
                chain.extend([*range(len(chain) + 1, len(chain) + count), _END][:count])
                small += content.ljust(64 * count, b"\0")

    add(entries[0], tree)
    entries[0][4:] = 1, len(small)
    listing = b"".join(
        struct.pack("<64sHBBIII36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, _FREE, *rest)
        for name, kind, *rest in entries
    )
    places, starts, body = [0xFFFFFFFD], [], b""
    for stream, filling in (
        (small, b"\0"),
        (struct.pack(f"<{len(chain)}I", *chain), b"\xff"),
        (listing, b"\0"),
    ):
        starts.append(len(places))
        places += [*range(len(places) + 1, len(places) - (-len(stream) // 512)), _END]
        body += stream + filling * (-len(stream) % 512)
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H10x9I",
        62,
        3,
        0xFFFE,
        9,
        6,
        1,
        starts[2],
        0,
        4096,
        starts[1],
        starts[2] - starts[1],
        _END,
        0,
        0,
    )
    return header.ljust(512, b"\xff") + struct.pack(f"<{len(places)}I", *places).ljust(512, b"\xff") + body
