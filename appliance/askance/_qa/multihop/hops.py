"""The walk's passages as results: they come soon after the best one, whatever the selector makes of them."""

from collections.abc import Sequence
from dataclasses import replace

from askance._chunk import StoredChunk
from askance._qa import explain
from askance._qa.candidate import Candidate
from askance._qa.multihop.surroundings import Surroundings
from askance._qa.multihop.walk import MOST_STEPS, WORTH_A_STEP, Hop, Walk
from askance._qa.retrieve import Retrieved
from askance._qa.stages import Stages

# A hop's chance. Tuned on training questions, where bolder hops cost those that need only one passage.
_LIKELY, _POSSIBLE = 0.2, 0.05
_KEPT_AHEAD = 3  # hits, of a hop that is only possible


def hops_from(
    found: Retrieved, stages: Stages, steps: int = MOST_STEPS, least: float = WORTH_A_STEP
) -> list[Hop]:
    if not found.seeds:
        return []
    hops = list(Walk(Surroundings(found, stages.scope, stages.store)).hops(steps, least=least))
    stages.trace.opened((hop.node.chunk for hop in hops), "ranked")
    stages.trace.report("hop", *explain.hops(hops))
    return hops


def with_hops(found: Retrieved, hops: Sequence[Hop]) -> Retrieved:
    possible = {hop.node.chunk: hop.chance for hop in hops if _POSSIBLE <= hop.chance < _LIKELY}
    likely = {hop.node.chunk: hop.chance for hop in hops if hop.chance >= _LIKELY}
    return promoted(promoted(found, possible, behind=_KEPT_AHEAD), likely)


def promoted(found: Retrieved, chances: dict[StoredChunk, float], behind: int = 1) -> Retrieved:
    ahead = found.candidates[:behind]
    others = {candidate.chunk: candidate for candidate in found.candidates[behind:]}
    reached = [
        replace(others.pop(chunk, Candidate.unsearched(chunk)), hop_chance=chance)
        for chunk, chance in chances.items()
        if all(chunk != candidate.chunk for candidate in ahead)
    ]
    return replace(found, candidates=[*ahead, *reached, *others.values()])
