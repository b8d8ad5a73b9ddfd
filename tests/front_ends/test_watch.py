"""Watched folders. A share is unmounted by putting an empty folder in its place, as an unmount does."""

import shutil
from pathlib import Path

import pytest
from filelock import FileLock

from askance import Appliance, InputError
from askance._ingest import survey
from askance._ingest.survey import Survey
from askance._server import watch
from askance._server.library import follower_of
from askance._values import ignore
from serving import daemon_here, until

KILN, FAN = "# Kiln\n\nThe kiln fires at 1,240 degrees.", "# Fan\n\nThe fan moves 80 litres a second."


@pytest.fixture
def share(write, tmp_path, loaded):
    write("share/kiln.md", KILN)
    write("share/air/fan.md", FAN)
    return tmp_path / "share"


def unmount(folder):
    away = folder.rename(folder.parents[1] / f"away-{folder.parent.name}")
    folder.mkdir()
    return lambda: (shutil.rmtree(folder), away.rename(folder))


def test_adds_edits_renames_deletes_and_an_absence_are_followed(share, write, box):
    with daemon_here(share, label="public") as http:
        until(lambda: http.labels() == {"kiln.md": "public", "fan.md": "public"})
        write("share/kiln.md", KILN.replace("1,240", "1,310"))
        until(lambda: "1,310" in box.show(share / "kiln.md"))

        with http.service.writing:
            box.add(share / "kiln.md", label="restricted")
        (share / "kiln.md").rename(share / "air" / "oven.md")
        until(lambda: http.labels() == {"oven.md": "restricted", "fan.md": "public"})

        (share / "air" / "oven.md").replace(share / "air" / "fan.md")
        until(lambda: http.labels() == {"fan.md": "restricted"})

        away = share.rename(share.with_name("away"))
        until(lambda: "askance_missing_folders 1" in http.get("/metrics").text)
        assert "its documents are kept" in http.get("/v1/status").json()["problems"][-1]
        assert len(http.labels()) == 1
        away.rename(share)
        until(lambda: "askance_missing_folders 0" in http.get("/metrics").text)
        shutil.rmtree(share / "air")
        until(lambda: http.labels() == {})


def test_an_idle_daemon_erases_what_an_edit_has_left(share, write, box, monkeypatch):
    def is_on_disk():
        return b"zanzibarquux" in Path("library/documents.db").read_bytes()

    box.add(write("note.txt", "zanzibarquux"))
    box.add(write("note.txt", "Nothing."))
    assert is_on_disk()
    monkeypatch.setattr("askance._server.service._FIRST_ERASURE", 0)
    with daemon_here():
        until(lambda: not is_on_disk())


def test_nothing_outside_is_read_and_no_caller_relabels_a_file(share, write):
    secret = write("secret.md", "The safe opens with 9-9-2.")
    (share / "link.md").symlink_to(secret)
    (share / "up").symlink_to(share.parent)
    write("share/noise.txt", "Passed over.")
    with daemon_here(share, exclude=["noise.*"]) as http:

        def read(path, **more):
            return http.post("/v1/documents", json={"paths": [str(path)], **more})

        assert read(share).status_code == 200
        assert http.labels() == {"kiln.md": "private", "fan.md": "private"}
        assert {Path(each["path"]).name for each in http.get("/v1/status").json()["skipped"]} == {
            "link.md",
            "up",
        }
        for path in (
            secret,
            share / "link.md",
            share / "up/secret.md",
            share / "../secret.md",
            f"{share}2",
            "share",
        ):
            assert read(path).status_code == 403, path
        assert read(share / "absent.md").status_code == 404
        assert read(share / "kiln.md").json()["unchanged"] == 1
        assert read(share / "kiln.md", label="public").status_code == 422


def test_it_waits_for_another_writer_and_outlives_a_system_that_reports_nothing(share, monkeypatch, caplog):
    def no_watches(*_, **__):
        raise OSError("OS file watch limit reached")

    monkeypatch.setattr("watchfiles.watch", no_watches)
    monkeypatch.setattr(watch, "_RETRY", 0.05)
    monkeypatch.setattr("askance._store.library._WAIT_FOR_WRITER", 0)
    with daemon_here(share) as http:
        until(lambda: len(http.labels()) == 2)
        with FileLock(share.with_name("library") / "write.lock"):
            (share / "kiln.md").unlink()
            until(lambda: "Another askance is writing" in caplog.text)
        until(lambda: list(http.labels()) == ["fan.md"])


def test_a_share_that_is_missing_at_the_start_keeps_its_documents(share, write):
    with Appliance.open() as box:
        box.add(share)
        remount = unmount(share)
        write("share/stray.md", "Saved while the share was away.")
        for _ in range(2):  # each is a new start
            follower = follower_of(box, [share], None)
            follower.follow(ignore)
            assert (follower.missing, len(box.documents())) == ({share}, 2)
        remount()
        (share / "kiln.md").unlink()
        assert follower.follow(ignore).removed == 1
        assert follower.follow(ignore) is None

        shutil.rmtree(share)
        assert follower_of(box, [share], None).follow(ignore).removed == 0
        with pytest.raises(InputError, match="no folder"):
            follower_of(box, [share.with_name("shrae")], None)


@pytest.mark.parametrize("has_seen_it", [False, True])
@pytest.mark.parametrize(
    ("change", "deleted", "missing"),
    [
        (lambda share: (share / "kiln.md").unlink(), ["kiln.md"], []),
        (lambda share: shutil.rmtree(share / "air"), ["fan.md"], []),
        (lambda share: (share / "air/fan.md").rename(share / "air/vent.md"), ["fan.md"], []),
        (shutil.rmtree, [], ["share"]),
        (unmount, [], ["share"]),
        (lambda share: unmount(share / "air"), [], ["air"]),
    ],
)
def test_what_counts_as_deleted(share, has_seen_it, change, deleted, missing):
    looking, held = Survey([share], share.parent / "library"), list(share.rglob("*.md"))
    if has_seen_it:
        looking.absences(held)
    change(share)
    found = looking.absences(held)
    assert ([each.name for each in found.deleted], [each.name for each in found.missing]) == (
        deleted,
        missing,
    )


def test_an_emptied_folder_is_believed_only_if_it_is_the_very_one_that_was_seen(share):
    looking, held = Survey([share / "air"], share.parent / "library"), [share / "air/fan.md"]
    looking.absences(held)
    held[0].unlink()
    assert looking.absences(held).deleted == set(held)
    assert Survey(looking.roots, looking.library).absences(held).missing == {share / "air"}


def test_a_mount_that_vanishes_with_its_folder_is_missing(share, monkeypatch):
    def on_its_own_device(folder, identity=survey.identity):
        found = identity(folder)
        return found and found._replace(device=found.device + (folder.name == "air"))

    monkeypatch.setattr(survey, "identity", on_its_own_device)
    looking, held = Survey([share], share.parent / "library"), list(share.rglob("*.md"))
    looking.absences(held)
    shutil.rmtree(share / "air")
    assert looking.absences(held) == survey.Absences(frozenset(), frozenset([share / "air"]))
