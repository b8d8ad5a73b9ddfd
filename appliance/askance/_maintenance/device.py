"""What `doctor` says of the device: its budgets, and where each model runs."""

from collections.abc import Iterator, Mapping

from askance._models.manifest import Role
from askance._models.pack import Pack
from askance._models.placed import Placement
from askance._runtime.memory import MB
from askance._values import Check


def device_checks(pack: Pack, placements: Mapping[Role, Placement]) -> Iterator[Check]:
    """A model that has fallen back to the CPU works, so that is said and is no failure."""
    threads, budget = pack.host.threads, pack.host.sessions.budget
    memory = f"a memory budget of {budget // MB:,} MB" if budget else "no memory budget"
    summary = f"{threads} thread{'' if threads == 1 else 's'}, {memory}."
    yield Check(part="device", state="ok", detail=f"{summary} {pack.choice.complaint or ''}".strip())
    for role, placement in placements.items():
        why = f", as {placement.why}" if placement.why else ""
        yield Check(part=f"{role} model", state="ok", detail=f"Runs on {placement.where}{why}.")
