"""The walk's passages as results: they come next after the best one, whatever the reranker makes of them."""

from collections.abc import Sequence
from dataclasses import replace

from askance._ask import explain
from askance._ask.candidate import Candidate
from askance._ask.retrieve import Retrieved
from askance._ask.stages import Stages
from askance._ask.surroundings import Surroundings
from askance._ask.walk import MOST_STEPS, Hop, Walk
from askance._chunk import StoredChunk


def hops_from(found: Retrieved, stages: Stages, steps: int = MOST_STEPS) -> list[Hop]:
    if not found.seeds:
        return []
    hops = list(Walk(Surroundings(found, stages.within, stages.store)).hops(steps))
    stages.trace.opened((hop.node.chunk for hop in hops), "ranked")
    stages.trace.report("hop", *explain.hops(hops))
    return hops


def with_hops(found: Retrieved, hops: Sequence[Hop]) -> Retrieved:
    return promoted(found, {hop.node.chunk: hop.chance for hop in hops})


def promoted(found: Retrieved, chances: dict[StoredChunk, float]) -> Retrieved:
    others = {candidate.chunk: candidate for candidate in found.candidates[1:]}
    reached = [
        replace(others.pop(chunk, Candidate.unsearched(chunk)), hop_chance=chance)
        for chunk, chance in chances.items()
        if chunk != found.candidates[0].chunk
    ]
    return replace(found, candidates=[*found.candidates[:1], *reached, *others.values()])
