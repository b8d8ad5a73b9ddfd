"""What the program needs beyond the public API. The command that starts it supplies this."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from askance import Event

Listener = Callable[[Event], object]


@dataclass(frozen=True, kw_only=True)
class PackOffer:
    """A pack that is missing, and can be built from so many megabytes of downloads."""

    name: str
    megabytes: int
    build: Callable[[Listener], object]


@dataclass(frozen=True, kw_only=True)
class Host:
    provider: Callable[[], str]
    pack_offer: Callable[[], PackOffer | None]
    sample: Path
    sample_questions: tuple[str, ...]
    usual_risk: float
