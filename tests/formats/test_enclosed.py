"""Archives, mailboxes and Outlook's messages. The documents are invented."""

import struct

import pytest
from compressed_rtf import compress
from hypothesis import given
from hypothesis import strategies as st

from askance._formats import container
from askance._formats.blocks import UnreadableError
from conftest import FIXTURES
from documents import build, damaged, edits, read, shapes, texts
from word_files import compound_file


def stored(values, header):
    """The streams of an Outlook object with these properties."""
    streams, listing = {}, bytes(header)
    for id_, value in values.items():
        kind = {int: 3, str: 0x1F, bytes: 0x102}[type(value)]
        data = value.encode("utf-16-le") if kind == 0x1F else value
        listing += struct.pack("<HHIQ", kind, id_, 6, data if kind == 3 else len(data))
        streams |= {} if kind == 3 else {f"__substg1.0_{id_:04X}{kind:04X}": data}
    return streams | {"__properties_version1.0": listing}


def outlook(body):
    forwarded = stored({0x37: "Glaze", 0x1000: "Stir it."}, 24)
    return compound_file(
        stored({0x37: "Firing", 0xC1A: "Studio", 0xC1F: "studio@example.org", **body}, 32)
        | {
            "__recip_version1.0_#00000000": stored({0x3001: "Café", 0x39FE: "cafe@example.org", 0xC15: 2}, 8),
            "__attach_version1.0_#00000000": stored({0x3707: "cones.csv", 0x3701: b"Cone,Heat\n6,1222"}, 8),
            "__attach_version1.0_#00000001": stored({0x3705: 5}, 8) | {"__substg1.0_3701000D": forwarded},
        }
    )


@pytest.mark.parametrize(
    "body",
    [
        {0x1000: "Wait 95 hours."},
        {0x1000: "Wait 80 95 hours.", 0x1013: b"<p>Wait <s>80</s> 95 hours.", 0x3FDE: 65001},
        {0x1000: "Wait 80 95 hours.", 0x1009: compress(rb"{\rtf1 Wait {\strike 80} 95 hours.}")},
    ],
    ids=["plain", "html", "rtf"],
)
def test_an_outlook_message_with_its_attachments(body):
    assert texts("a.msg", outlook(body)) == [
        'From: "Studio" <studio@example.org>\nCc: Café <cafe@example.org>\nSubject: Firing',
        *("Wait 95 hours.", "cones.csv", "Cone: 6; Heat: 1222", "unnamed.eml", "Subject: Glaze", "Stir it."),
    ]


@pytest.mark.parametrize("name", ["a.msg", "a.doc"])
@given(edits=edits)
def test_a_damaged_compound_file_is_read_or_called_unreadable(name, edits):
    data = outlook({0x1000: "Wait."}) if name == "a.msg" else (FIXTURES / "kiln.doc").read_bytes()
    try:
        blocks = read(name, damaged(data, edits)).blocks
    except UnreadableError:
        return
    assert all(block.text.strip() for block in blocks)


@given(
    st.lists(st.sampled_from(["Fire it.", "From now on, wait.", ">From today."]), min_size=1),
    st.sampled_from(["\n", "\r\n"]),
)
def test_a_mailbox_has_a_section_for_each_message(bodies, line_end):
    box = "".join(f"From a@example.org\nSubject: Note {at}\n\n{body}\n\n" for at, body in enumerate(bodies))
    found = shapes("a.mbox", box.replace("\n", line_end))
    assert found[::3] == [("heading", f"Note {at}") for at in range(len(bodies))]
    assert [text for _, text in found[2::3]] == [body.removeprefix(">") for body in bodies]


def test_an_archive_is_read_as_its_folder_would_be():
    files = {"b/kiln.md": "# Kiln\nHot.", "a.zip": build.zipped({"glaze.txt": "Blue."}), "broken.pdf": "x"}
    files |= {"secrets.yaml": "key: 1", "__MACOSX/b/._kiln.md": "x", ".git/a.txt": "x", "a.exe": "x"}
    parsed = read("a.zip", build.zipped(files))
    assert [(block.level, block.text) for block in parsed.blocks] == [
        *((1, "a.zip"), (3, "glaze.txt"), (0, "Blue."), (1, "b/kiln.md"), (3, "Kiln"), (0, "Hot."))
    ]
    assert [warning.split()[2] for warning in parsed.warnings] == ["broken.pdf", "secrets.yaml"]


def test_archives_within_archives_share_the_limits(monkeypatch):
    data = build.zipped({"deep.txt": "Deep."})
    for _ in range(container.DEEPEST_FILE):
        data = build.zipped({"a.zip": data, "b.txt": "Near."})
    assert "10 files deep" in read("a.zip", data).warnings[0]
    monkeypatch.setattr(container, "LARGEST_UNPACKED", 15_000)
    inner = build.zipped({"a.txt": "Fire. " * 1500})
    (warning,) = read("a.zip", build.zipped({"1.zip": inner, "2.zip": inner})).warnings
    assert warning.startswith("its file 2.zip was not read: it unpacks to more than")
