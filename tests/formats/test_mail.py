from email.message import EmailMessage

import pytest

from documents import build, read, texts


def message(body="See the list.", subject="Kiln", **options):
    mail = EmailMessage()
    mail["Subject"] = subject
    mail.set_content(body, **options)
    return mail


def attach(mail, name, content):
    mail.add_attachment(content, maintype="application", subtype="octet-stream", filename=name)


def test_headers_are_decoded_even_if_malformed():
    data = b"From: =?utf-8?q?Caf=C3=A9?= <a@\r\nSubject: =?iso-8859-1?q?25=B0C?=\r\n\r\nHot."
    assert texts("a.eml", data) == ["From: Café <a@\nSubject: 25°C", "Hot."]
    assert read("a.eml", data).title == "25°C"


@pytest.mark.parametrize("charset", ["utf-8", "iso-2022-jp", "shift_jis"])
def test_the_declared_charset_is_used(charset):
    assert texts("a.eml", bytes(message("電源を切る。", charset=charset)))[1] == "電源を切る。"


@pytest.mark.parametrize(
    ("page", "body"),
    [
        ("<ol><li>Shut the lid before firing.", "1. Shut the lid before firing."),
        ("<p>Logo", "Shut the lid now."),
    ],
)
def test_the_richer_body_is_read_unless_it_says_far_less(page, body):
    mail = message("Shut the lid now.")
    mail.add_alternative(page, subtype="html")
    assert texts("a.eml", bytes(mail))[1:] == [body]


def test_attachments_are_read_under_their_names_or_named_in_a_warning():
    mail = message()
    attach(mail, "Teile ü.XLSX", build.BUILDERS["manual.xlsx"](1))
    attach(mail, "old.wpd", b"anything")
    attach(mail, "broken.docx", b"PK")
    parsed = read("a.eml", bytes(mail))
    assert [(block.level, block.text) for block in parsed.blocks[2:]] == [
        (1, "Teile ü.XLSX"),
        (3, "Sheet"),
        (0, "Part: V-0; Name: Gate valve; Torque: 40"),
    ]
    assert [warning.split()[1] for warning in parsed.warnings] == ["old.wpd", "broken.docx"]


def test_forwarded_messages_are_read_to_a_stated_depth():
    mail = message("Too deep.")
    for depth in reversed(range(11)):
        inner, mail = mail, message(f"At depth {depth}.")
        mail.add_attachment(inner)
    parsed = read("a.eml", bytes(mail))
    assert parsed.blocks[-1].text == "At depth 10."
    assert "files deep" in parsed.warnings[0]


def test_a_logo_in_the_body_is_passed_over():
    mail = message()
    mail.add_related(b"picture", maintype="image", subtype="png", cid="<logo>")
    assert read("a.eml", bytes(mail)).warnings == ()
