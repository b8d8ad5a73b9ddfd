"""Labels stick to their text, and nothing is lost unasked, whatever happens to the files."""

import json
import random
import stat
from io import BytesIO
from pathlib import Path

import pytest

from askance import Appliance, InputError
from askance._server.library import add_uploads, follower_of
from askance._values import ignore
from recorder import allow

PAY = "# Pay\n\nThe manager earns 91,400 EUR a year. A bonus is paid in March. Overtime is not paid."
KILN = "# Kiln\n\nThe kiln fires at 1,240 degrees. It cools for a whole day."


@pytest.fixture
def box(tiny):
    with Appliance.open(pack=tiny) as opened:
        yield opened


@pytest.fixture
def share(box, write, tmp_path):
    write("share/hr/pay.md", PAY)
    write("share/kiln.md", KILN)
    box.add("share/hr", label="Restricted")
    box.add("share", label="public")
    return tmp_path / "share"


def labels(box):
    return {Path(each.id).name: each.label for each in box.documents()}


def said(report):
    return " ".join(f"{each.path}: {each.reason}" for each in (*report.warnings, *report.skipped))


def test_only_its_own_folder_loosens_a_label_and_says_so(box, share, write):
    write("share/hr/new.md", "Grades are reviewed in May.")
    assert "pay.md stayed restricted" in said(box.add(share, label="public"))
    assert labels(box) == {"pay.md": "restricted", "new.md": "restricted", "kiln.md": "public"}
    assert "was restricted, and is now public" in said(box.add(share / "hr", label="public"))
    (share / "hr/pay.md").rename(share / "pay.md")
    box.add(share)
    assert set(labels(box).values()) == {"public"}


@pytest.mark.parametrize("text", [PAY, PAY.replace("March", "April") + " It is reviewed every year."])
@pytest.mark.parametrize("is_away_first", [False, True])
def test_a_label_follows_a_file_into_a_public_folder(box, share, write, text, is_away_first):
    write("share/hr/other.md", "Grades are reviewed in May.")
    box.add(share)
    (share / "hr/pay.md").unlink()
    if is_away_first:
        assert box.add(share).removed == 1
    write("share/wages.md", text)
    for _ in range(2):
        box.add(share, label="public")
        assert labels(box) == {"wages.md": "restricted", "other.md": "restricted", "kiln.md": "public"}
    box.add(share / "wages.md", label="public")
    write("share/wages.md", PAY)
    box.add(share)
    assert labels(box)["wages.md"] == "public"


def test_a_renamed_folder_keeps_its_label_and_a_moved_one_leaves_nothing_stale(box, share, write):
    (share / "hr").rename(share / "people")
    write("share/people/new.md", "Grades are reviewed in May.")
    box.add(share)
    expected = {"pay.md": "restricted", "new.md": "restricted", "kiln.md": "public"}
    assert labels(box) == expected
    moved = share.rename(share.with_name("moved"))
    assert box.add(moved).removed == 3
    assert labels(box) == expected


def test_the_policys_labels_hold_at_once_and_win(box, share, tmp_path):
    policy = tmp_path / "library/policy.toml"
    policy.write_text(f'[labels]\n"{share}" = "Secret"\n')
    assert labels(box)["kiln.md"] == "secret"
    assert "wins over public" in said(box.add(share / "kiln.md", label="public"))
    with pytest.raises(InputError, match="policy labels"):
        box.relabel(share / "kiln.md", label="public")
    policy.write_text(f'[labels]\n"{share}" = "public"\n')
    box.add(share)
    assert labels(box) == {"pay.md": "restricted", "kiln.md": "public"}
    policy.write_text('[labels]\n"share" = "public"\n')
    assert "absolute" in box.check_policy().fault


def test_what_was_removed_stays_out_until_it_is_named(box, share):
    box.remove(share / "hr/pay.md")
    (share / "hr/pay.md").rename(share / "hr/wages.md")
    assert "stays out" in said(box.add(share))
    assert "stays out" in said(box.add(share / "hr"))
    assert labels(box) == {"kiln.md": "public"}
    box.add(share / "hr/wages.md")
    box.remove(share / "hr")
    assert box.add(share).added == 0
    assert box.add(share / "hr").added == 1
    assert labels(box) == {"wages.md": "restricted", "kiln.md": "public"}


def test_a_row_takes_no_other_files_id_unasked(box, write_rows):
    first = write_rows("a.jsonl", [{"id": "1", "text": KILN}])
    box.add(first, label="public")
    second = write_rows("b.jsonl", [{"id": "1", "text": PAY}])
    assert "--replace" in said(box.add(second))
    assert "kiln" in box.show("1")
    assert not box.add(first.rename(first.with_name("c.jsonl"))).skipped
    assert labels(box) == {"1": "public"}
    box.add(second, replace=True)
    assert ("bonus" in box.show("1"), labels(box)) == (True, {"1": "private"})


def test_an_upload_takes_no_others_place_unasked(box):
    def upload(text, label=None, **more):
        return add_uploads(box, {"report.txt": BytesIO(text.encode())}, label, ignore, **more)

    upload(KILN, "public")
    assert upload(KILN).unchanged == 1
    with pytest.raises(InputError, match="replace"):
        upload(PAY)
    upload(PAY, replace=True)
    assert labels(box) == {"report.txt": "private"}
    assert box.status().files_gone == 0


def test_a_folder_is_added_without_credentials_dependencies_or_links_out(box, write, tmp_path):
    key = "-----BEGIN " + "PRIVATE KEY-----\nMIIEvQIBADANBg"
    passed_over = [
        write("app/credentials.json", "{}"),
        write("app/Secrets.yaml", "a: b"),
        write("app/deploy.json", json.dumps({"private_key": key})),
        write("app/node_modules/left/readme.md", "Pads.").parents[1],
        tmp_path / "app/link.md",
    ]
    passed_over[-1].symlink_to(write("elsewhere/pay.md", PAY))
    write("app/managing-secrets.md", "Keep secrets in the vault.")
    assert {each.path for each in box.add("app").skipped} == set(map(str, passed_over))
    assert list(labels(box)) == ["managing-secrets.md"]
    assert box.add(*passed_over).added == 5


def test_an_empty_mount_point_loses_nothing(box, share):
    away = (share / "hr").rename(share.with_name("away"))
    (share / "hr").mkdir()
    for folder in (share, share / "hr"):
        assert "not mounted" in said(box.add(folder))
    assert (len(labels(box)), box.status().files_gone) == (2, 1)
    away.replace(share / "hr")
    assert box.add(share).unchanged == 2


def test_a_file_that_has_changed_or_gone_is_not_quoted_as_current(box, share):
    def reason():
        return box.ask("How hot is the kiln?", within=[share / "kiln.md"], risk=0.9).reason or ""

    (share / "kiln.md").write_text(KILN)
    assert "out of date" not in reason()
    (share / "kiln.md").write_text(KILN.replace("1,240", "1,310"))
    assert ("has changed" in reason(), box.status().files_changed) == (True, 1)
    (share / "kiln.md").unlink()
    assert "is gone" in reason()


def test_an_export_replaces_only_an_export(box, share, write):
    for name in ("copy.zip", "graph.json", "graph.graphml", "graph.html"):
        export = box.export_library if name.endswith("zip") else box.export_graph
        mine = write(f"mine-{name}", KILN)
        with pytest.raises(InputError, match="no export"):
            export(mine)
        assert mine.read_text() == KILN
        assert export(name) == export(name)
        assert stat.S_IMODE(Path(name).stat().st_mode) == 0o600


def test_guarded_text_is_imported_only_under_a_guard(box, share, tmp_path, tiny, write):
    guard = '[access]\nask_purpose = ["restricted"]'
    write("library/policy.toml", guard)
    box.export_library("copy.zip", purpose="For the branch office")
    with Appliance.open("branch", pack=tiny) as branch:
        with pytest.raises(InputError, match="ask_purpose"):
            branch.import_library("copy.zip")
        write("branch/policy.toml", guard)
        assert branch.import_library("copy.zip") == 2


def test_a_library_in_an_open_folder_is_its_owners_alone(box, write, tmp_path):
    (tmp_path / "library").mkdir(mode=0o755)
    box.add(write("kiln.md", KILN))
    (tmp_path / "library/documents.db").chmod(0o644)
    box.ask("How hot is the kiln?", risk=0.9)
    files = [each for each in (tmp_path / "library").iterdir() if each.stat().st_size]
    assert {"documents.db", "journal.db"} <= {each.name for each in files}
    assert {stat.S_IMODE(each.stat().st_mode) for each in files} == {0o600}


class Office:
    """Files that people rename, move, save and remove. The first word of each says what it is."""

    def __init__(self, root, rng, box):
        self.root, self.rng, self.box = root, rng, box
        self.erased, self.removed, self.made = set(), set(), 0
        for folder in ("hr", "hr", "hr", "open", "open", "."):
            self.create(folder)
        box.add(root / "hr", label="restricted")
        self.follower = follower_of(box, [root], "public")
        self.add()

    def files(self):
        return sorted(self.root.rglob("*.md"))

    def held(self):
        return {self.box.show(each.id).split()[0] for each in self.box.documents()}

    def name(self, folder=None):
        self.made += 1
        (folder := self.root / (folder or self.rng.choice(["hr", "open", "."]))).mkdir(
            parents=True, exist_ok=True
        )
        return folder / f"file{self.made}.md"

    def create(self, folder=None):
        """It is indexed at once: askance cannot know of a file that it never saw."""
        path = self.name(folder)
        word = f"{'canary' if path.parent.name == 'hr' else 'open'}{self.made}"
        filler = " ".join("".join(self.rng.choices("bdfgklmnprst", k=5)) for _ in range(14))
        path.write_text(f"{word} is the door code.\n\nThen {filler}.")
        if not folder:
            self.rng.choice([self.add, self.watch])()

    def move(self):
        self.rng.choice(self.files()).rename(self.name())

    def swap(self):
        one, other = self.rng.sample(self.files(), 2)
        spare = one.rename(self.root / "spare")
        other.rename(one), spare.rename(other)

    def save(self):
        path = self.rng.choice(self.files())
        if is_out := path.read_text().split()[0] in self.removed:
            self.add()  # renamed and edited at once, it would count as a new document
        text, draft = f"{path.read_text()} Saved {self.rng.random()}.", path.with_suffix(".tmp~")
        path.rename(self.root.parent / "backup")
        if self.rng.random() < 0.5:
            self.watch(is_whole=False)
        draft.write_text(text)
        draft.replace(path)
        if is_out:
            self.add()

    def unmount(self):
        before, away = self.held(), self.root.rename(self.root.with_name("away"))
        self.root.mkdir()
        self.rng.choice([self.add, self.watch])(is_whole=False)
        assert self.held() == before
        away.replace(self.root)

    def remove(self):
        self.add()
        if len(documents := self.box.documents()) > 3:
            id_ = self.rng.choice(documents).id
            self.removed.add(self.box.show(id_).split()[0])
            with self.box._library.reading() as store:
                self.erased |= {id_, *store.places.earlier_ids([id_])}
            self.box.remove(id_)

    def upload(self):
        text = f"open{self.rng.random()} was sent in."
        try:
            add_uploads(self.box, {"report.txt": BytesIO(text.encode())}, "public", ignore)
        except InputError:
            assert any(each.id.endswith("report.txt") for each in self.box.documents())

    def restart(self):
        self.box.close()
        self.follower = follower_of(self.box, [self.root], "public")

    def add(self, is_whole=True):
        self.box.add(self.root, label=self.rng.choice([None, "public"]))
        self.check(is_whole)

    def watch(self, is_whole=True):
        self.follower.follow(ignore)
        self.check(is_whole)

    def check(self, is_whole):
        if is_whole:
            assert self.held() >= {path.read_text().split()[0] for path in self.files()} - self.removed
            assert self.held().isdisjoint(self.removed)


@pytest.mark.parametrize("seed", range(4))
def test_no_canary_leaves_and_nothing_is_lost_whatever_happens_to_the_files(
    remembered, tmp_path, server, monkeypatch, seed
):
    allow(server)
    rng, box = random.Random(seed), Appliance.open()
    office = Office(tmp_path / "share", rng, box)
    chores = "create move move swap save save unmount remove upload restart add watch watch".split()  # noqa: SIM905
    for step in range(30):
        getattr(office, rng.choice(chores))()
        for document in box.documents():
            assert document.label == "restricted" or "canary" not in box.show(document.id)
            if step % 10 == 9:
                box.ask("What is the door code?", within=[document.id], escalate=True)
    assert server.log
    assert not [each for each in server.log if b"canary" in each.body]
    requests = [record.fields for record in box.records() if record.kind == "request"]
    assert len(requests) == len(server.log)
    for fields, received in zip(requests, server.log, strict=True):
        assert fields["body"].encode() == received.body or office.erased & set(fields["documents"])
    assert box.verify_journal().fault is None
