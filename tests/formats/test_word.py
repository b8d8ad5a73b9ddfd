"""Word's three formats. The documents are invented."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askance._formats.blocks import UnreadableError
from conftest import FIXTURES
from documents import build, read, shapes, texts
from word_files import docx, members, paragraph, run, table

RAISED, LOWERED = (f'<w:vertAlign w:val="{way}script"/>' for way in ("super", "sub"))
LEVELS = [("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)"), ("lowerRoman", "%4.")]
NUMBERING = (
    '<w:abstractNum w:abstractNumId="7">'
    + "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for at, (form, text) in enumerate(LEVELS)
    )
    + '</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="7"/></w:num>'
    '<w:num w:numId="2"><w:abstractNumId w:val="7"/></w:num><w:num w:numId="3"><w:abstractNumId w:val="7"/>'
    '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride></w:num>'
)
NOTES = {
    "footnotes": f'<w:footnote w:id="2">{paragraph("Tax included.")}</w:footnote>',
    "comments": f'<w:comment w:id="0" w:author="Office">{paragraph("Raise it?")}</w:comment>',
}


def clause(text, level, list_id=1, more=""):
    return paragraph(
        text, properties=f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list_id}"/></w:numPr>{more}'
    )


def symbol(font, code):
    return f'<w:r><w:sym w:font="{font}" w:char="{code}"/></w:r>'


def tick(state):
    box = f'<w:ffData><w:name w:val="a"/><w:checkBox>{state}</w:checkBox></w:ffData>'
    mark = '<w:r><w:fldChar w:fldCharType="{}">{}</w:fldChar></w:r>'.format
    return mark("begin", box) + "<w:r><w:instrText> FORMCHECKBOX </w:instrText></w:r>" + mark("end", "")


def math(name, **parts):
    inner = "".join(f"<m:{part}><m:r><m:t>{text}</m:t></m:r></m:{part}>" for part, text in parts.items())
    return f"<m:{name}>{inner}</m:{name}>"


SPANNING = f'<w:tc><w:tcPr><w:gridSpan w:val="2"/></w:tcPr>{paragraph("3 years")}</w:tc>'
# `kiln.doc` and `kiln.rtf` among the fixtures are this document, as LibreOffice saves it.
KILN = [
    (clause("Ratings", 0, more='<w:outlineLvl w:val="0"/>'), "1. Ratings"),
    (clause("It is rated indoors.", 1), "1.1 It is rated indoors."),
    (clause("Keep it dry.", 2), "(a) Keep it dry."),
    (
        paragraph("It lasts 10", run("6", RAISED), " firings in CO", run("2", LOWERED), "."),
        "It lasts 10⁶ firings in CO₂.",
    ),
    (
        paragraph("Wait ", run("80", "<w:strike/>"), "95 hours.", run(" Or 3.", "<w:vanish/>")),
        "Wait 95 hours.",
    ),
    (
        paragraph("Add 50 ", symbol("Symbol", "F06D"), "g at ", symbol("Symbol", "F02D"), "18 °C."),
        "Add 50 µg at −18 °C.",
    ),
    (paragraph(tick("<w:checked/>"), " Gas ", tick('<w:default w:val="0"/>'), " Печь"), "☑ Gas ☐ Печь"),
    (
        table(["Feature", "K-1", "K-2"], ["Warranty", SPANNING]),
        "Feature: Warranty; K-1: 3 years; K-2: 3 years",
    ),
    (paragraph("It costs £25", '<w:r><w:footnoteReference w:id="2"/></w:r>', "."), "It costs £25[1]."),
    ("", "[1] Tax included."),
]


def kiln(name):
    if name.endswith(".docx"):
        return docx("".join(markup for markup, _ in KILN), numbering=NUMBERING, **NOTES)
    return (FIXTURES / name).read_bytes()


@pytest.mark.parametrize("name", ["kiln.docx", "kiln.doc", "kiln.rtf"])
def test_one_document_reads_alike_in_each_format(name):
    lost = str.maketrans("", "", "☑☐" if name.endswith(".rtf") else "")  # LibreOffice saves no ticks in RTF
    assert texts(name, kiln(name)) == [" ".join(text.translate(lost).split()) for _, text in KILN]


@pytest.mark.parametrize(
    ("parts", "shown"),
    [
        (["At 10", run("-", RAISED), run("3", RAISED), " bar"], "At 10⁻³ bar"),
        (["The 2", run("nd", RAISED), " has 2", run("n", RAISED), " cells"], "The 2nd has 2^n cells"),
        (["Cut 1", run("3", RAISED), "/", run("8", LOWERED), " inch"], "Cut 1 3/8 inch"),
        (["Cut 1", f"<m:oMath>{math('f', num='3', den='8')}</m:oMath>", " inch"], "Cut 1 3/8 inch"),
        ([f"<m:oMath>{math('f', num='a+b', den='2')}</m:oMath>"], "(a+b)/2"),
        ([f"<m:oMath>{math('rad', e='x+1')}{math('sSup', e='r', sup='2')}</m:oMath>"], "√(x+1)r²"),
        (["5 k", run("W", '<w:rFonts w:ascii="Symbol"/>')], "5 kΩ"),
        ([symbol("Wingdings", "F0FE"), " Yes ", symbol("Wingdings", "F0A8"), " No"], "☑ Yes ☐ No"),
        (
            [
                "Now ",
                run("then", '<w:rStyle w:val="Old"/>'),
                run("5", '<w:rStyle w:val="Old"/><w:strike w:val="0"/>'),
            ],
            "Now 5",
        ),
        (["Name: ", f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>{run('Click here')}</w:sdt>"], "Name:"),
    ],
)
def test_a_paragraph_reads_as_it_is_shown(parts, shown):
    styles = '<w:style w:styleId="Gone"><w:rPr><w:strike/></w:rPr></w:style>'
    styles += '<w:style w:styleId="Old"><w:basedOn w:val="Gone"/></w:style>'
    assert texts("a.docx", docx(paragraph(*parts), styles=styles)) == [shown]


def test_numbers_count_on_across_lists_and_tables_until_one_restarts():
    body = [
        *(clause("A", 0), clause("B", 1), clause("C", 2), clause("D", 3), clause("E", 3)),
        clause(run("Repealed", "<w:strike/>"), 1),
        clause("", 1, more="<w:rPr><w:del/></w:rPr>"),
        table([f"<w:tc>{clause('F', 1, list_id=2)}</w:tc>"]),
        *(clause("G", 2), clause("H", 0, list_id=3), clause("I", 1, list_id=3)),
    ]
    assert texts("a.docx", docx("".join(body), numbering=NUMBERING)) == [
        *("1. A", "1.1 B", "(a) C", "i. D", "ii. E", "1.3 F", "(a) G", "9. H", "9.1 I")
    ]


@given(st.lists(st.integers(0, 1), min_size=1, max_size=12))
def test_clause_numbers_only_rise(levels):
    found = texts("a.docx", docx("".join(clause("Text", level) for level in levels), numbering=NUMBERING))
    numbers = [tuple(map(int, text.split()[0].rstrip(".").split("."))) for text in found]
    assert [len(number) - 1 for number in numbers] == levels
    assert numbers == sorted(set(numbers))


def test_a_comment_is_marked_and_follows_its_section():
    remark = '<w:r><w:commentReference w:id="0"/></w:r>'
    body = paragraph("The fee is £5.", remark) + paragraph("Pay early.")
    body += paragraph("Hours", properties='<w:outlineLvl w:val="0"/>')
    blocks = read("a.docx", docx(body, **NOTES)).blocks
    assert [(block.text, block.caption) for block in blocks[1:]] == [
        ("Pay early.", None),
        ("Comment by Office on “The fee is £5.”: Raise it?", "Comment"),
        ("Hours", None),
    ]


def test_strict_open_xml():
    strict = {
        name: xml.replace(
            "schemas.openxmlformats.org/wordprocessingml/2006", "purl.oclc.org/ooxml/wordprocessingml"
        ).replace("schemas.openxmlformats.org/officeDocument/2006", "purl.oclc.org/ooxml/officeDocument")
        for name, xml in members(clause("Fire.", 0), numbering=NUMBERING).items()
    }
    assert shapes("a.docx", build.zipped(strict)) == [("item", "1. Fire.")]


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        (r"{\fonttbl{\f0 Arial;}{\f1\fcharset204 Arial;}}caf\'e9 {\f1\'cf\'e5\'f7\'fc}", "café Печь"),
        (r"\uc2\u8364\'3f\'3f5 \uc1\u-10179?\u-8704?", "€5 😀"),
        (r'50 {\field{\*\fldinst SYMBOL 109 \\f "Symbol"}{\fldrslt}}g', "50 µg"),
        (r"{\mmath{\*\moMath{\mf{\mnum{\mr 3}}{\mden{\mr 8}}}}{\mmathPict x}} inch", "3/8 inch"),
        (r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres25\ffdefres1}}}} Gas", "☑ Gas"),
        (r"a{\pict\bin3 }}}}b{\*\unknown c}{\deleted d}\{e\}", "ab{e}"),
    ],
)
def test_rich_text(body, shown):
    assert texts("a.rtf", rf"{{\rtf1\ansi {body}}}") == [shown]


def test_rich_text_that_breaks_off_or_nests_without_end():
    assert "breaks off" in read("a.rtf", r"{\rtf1 The kiln is").warnings[0]
    with pytest.raises(UnreadableError, match="256 deep"):
        read("a.rtf", r"{\rtf1 " + "{" * 300)


@given(
    st.lists(
        st.sampled_from([*"{} ", r"\par ", r"\cell ", r"\row ", r"\intbl ", r"\pard ", r"\b ", "word "]),
        max_size=40,
    )
)
def test_rich_text_loses_no_word(parts):
    assert " ".join(texts("a.rtf", r"{\rtf1 word " + "".join(parts) + "}")).count("word") == 1 + parts.count(
        "word "
    )


@pytest.mark.parametrize(
    "content", [r"{\rtf1 Fire.}", "<html><p>Fire.", docx(paragraph("Fire."))], ids=["rtf", "html", "docx"]
)
def test_a_file_that_is_only_called_doc(content):
    assert texts("a.doc", content) == ["Fire."]


def test_a_doc_with_a_password():
    data = bytearray(kiln("kiln.doc"))
    data[data.index(b"\xec\xa5") + 11] |= 1
    with pytest.raises(UnreadableError, match="password"):
        read("a.doc", bytes(data))
