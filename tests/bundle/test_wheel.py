import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_demo_runs_from_the_wheel_alone(standard, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path / "dist"]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    (wheel,) = (tmp_path / "dist").iterdir()
    assert wheel.stat().st_size < 20 * 2**20
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site := tmp_path / "site")
    assert {"askance", "askance_packs", "askance_tui"} < {path.name for path in site.iterdir()}

    environment = {**os.environ, "PYTHONPATH": str(site), "ASKANCE_PACKS_DIR": str(tmp_path / "packs")}
    demo = [sys.executable, "-m", "askance", "demo", "--json"]
    outcomes = json.loads(subprocess.run(demo, env=environment, check=True, capture_output=True).stdout)[
        "outcomes"
    ]

    assert outcomes[0]["citations"][0]["document"] == str(site / "askance/_sample/generator-manual.pdf")
    oil, fault, stock, _, boat, start, unknown = (outcome["answer"] for outcome in outcomes)
    assert (oil, stock, unknown) == ("4.7 litres", "6", None)
    assert boat.startswith("Never take the boat out alone.")
    assert outcomes[3]["clarification"]["options"] == ["Air filter", "Fuel filter", "Oil filter"]
    assert "Coolant temperature too high" in fault
    assert start.startswith("Warning")
    assert not (tmp_path / "library").exists()
