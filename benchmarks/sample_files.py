"""Builds a parts manual in each format, of any length. The tests of the formats use these too."""

import io
import json
import zipfile
from collections.abc import Callable, Mapping
from email.message import EmailMessage

import docx
import openpyxl
import pptx
import xlwt
from reportlab.pdfgen.canvas import Canvas

HEADER = ("Part", "Name", "Torque")
ODF_NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "style", "table", "text")
)


def sentence(number: int) -> str:
    return f"Valve {number} is closed before the pump is drained."


def record(number: int) -> tuple[str, str, int]:
    return f"V-{number}", "Gate valve", 40 + number


def saved(save: Callable[[io.BytesIO], object]) -> bytes:
    save(buffer := io.BytesIO())
    return buffer.getvalue()


def zipped(members: Mapping[str, str | bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def open_document(kind: str, body: str, styles: str = "", doctype: str = "") -> bytes:
    content = (
        f"{doctype}<office:document-content {ODF_NAMESPACES}>"
        f"<office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    )
    return zipped({"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content})


def open_table(rows: list[tuple[object, ...]]) -> str:
    cell = "<table:table-cell><text:p>{}</text:p></table:table-cell>"
    body = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in rows)
    return f'<table:table table:name="Parts">{body}</table:table>'


def book(chapters: Mapping[str, str], extra: Mapping[str, str] | None = None) -> bytes:
    items = "".join(f'<item id="{name}" href="{name.replace(" ", "%20")}"/>' for name in sorted(chapters))
    spine = "".join(f'<itemref idref="{name}"/>' for name in chapters)
    package = (
        '<package xmlns="http://www.idpf.org/2007/opf"><metadata><title>Pumps</title></metadata>'
        f"<manifest>{items}</manifest><spine>{spine}</spine></package>"
    )
    container = '<container><rootfiles><rootfile full-path="text/book.opf"/></rootfiles></container>'
    pages = {f"text/{name}": f"<head><title/></head><body>{body}</body>" for name, body in chapters.items()}
    return zipped({"META-INF/container.xml": container, "text/book.opf": package, **pages, **(extra or {})})


def _repeated(template: str) -> Callable[[int], bytes]:
    return lambda size: "".join(template.format(at, sentence(at)) for at in range(size)).encode()


def _csv(size: int) -> bytes:
    return "\n".join(",".join(map(str, row)) for row in [HEADER, *map(record, range(size))]).encode()


def _wide_csv(size: int) -> bytes:
    return "\n".join(",".join(f"{word} {at}" for at in range(size)) for word in ["Part", *["V"] * 9]).encode()


def _docx(size: int) -> bytes:
    document = docx.Document()
    for at in range(size):
        document.add_paragraph(sentence(at))
    return saved(document.save)


def _pptx(size: int) -> bytes:
    deck = pptx.Presentation()
    for at in range(size):
        title, body = deck.slides.add_slide(deck.slide_layouts[1]).placeholders
        title.text, body.text = f"Valve {at}", sentence(at)
    return saved(deck.save)


def _xlsx(size: int) -> bytes:
    workbook = openpyxl.Workbook()
    for row in [HEADER, *map(record, range(size))]:
        workbook.worksheets[0].append(list(row))
    return saved(workbook.save)


def _xls(size: int) -> bytes:
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("Parts")
    for number, row in enumerate([HEADER, *map(record, range(size))]):
        for column, value in enumerate(row):
            sheet.write(number, column, value)
    return saved(workbook.save)


def _odt(size: int) -> bytes:
    return open_document("text", _repeated("<text:h>Valve {}</text:h><text:p>{}</text:p>")(size).decode())


def _eml(size: int) -> bytes:
    message = EmailMessage()
    message["Subject"] = "Valves"
    message.set_content(sentence(0))
    for at in range(size):
        message.add_attachment(sentence(at), filename=f"valve-{at}.txt")
    message.set_boundary("part")
    return bytes(message)


def _rtf(size: int) -> bytes:
    row = rb"\trowd\cellx900\cellx1800\intbl Part\cell V\'e9\u8364?\cell\row\pard "
    return b"{\\rtf1{\\fonttbl{\\f0 Arial;}}%b%b}" % (row, _repeated("{{\\b Valve {}}}\\par {}\\par ")(size))


def _pdf(size: int) -> bytes:
    canvas = Canvas(buffer := io.BytesIO())
    for page in range(size):
        for line in range(30):
            canvas.drawString(72, 760 - 14 * line, sentence(page * 30 + line))
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


BUILDERS: dict[str, Callable[[int], bytes]] = {
    "manual.csv": _csv,
    "wide.csv": _wide_csv,
    "manual.docx": _docx,
    "manual.eml": _eml,
    "manual.epub": lambda size: book({f"{at}.xhtml": f"<p>{sentence(at)}</p>" for at in range(size)}),
    "manual.html": _repeated("<h2>Valve {}</h2><p>{}</p><table><tr><th>Part<th>Torque<tr><td>V<td>4</table>"),
    "manual.json": lambda size: json.dumps(
        [dict(zip(HEADER, record(at), strict=True)) for at in range(size)]
    ).encode(),
    "manual.mbox": _repeated("From a@example.org\nSubject: Valve {}\n\n{}\n\n"),
    "manual.md": _repeated("## Valve {}\n\n{}\n\n- Open it.\n- Shut it.\n\n"),
    "manual.ods": lambda size: open_document("spreadsheet", open_table([HEADER, *map(record, range(size))])),
    "manual.odt": _odt,
    "manual.pdf": _pdf,
    "manual.pptx": _pptx,
    "manual.py": _repeated('def valve_{}():\n    return "{}"\n\n\n'),
    "manual.rst": _repeated("Valve {}\n============\n\n{}\n\n- Open it.\n- Shut it.\n\n"),
    "manual.rtf": _rtf,
    "manual.txt": _repeated("Valve {}\n\n{}\n\n"),
    "manual.xls": _xls,
    "manual.xlsx": _xlsx,
    "manual.xml": lambda size: b"<parts>%b</parts>" % _repeated('<part id="{}"><use>{}</use></part>')(size),
    "manual.zip": lambda size: zipped({f"valves/{at}.txt": sentence(at) for at in range(size)}),
}
