"""The result of a proof for all sizes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from restab._check import Vacuity, Verdicts
from restab._result import Result, number
from restab._traces import Counterexample, Trace


@dataclass(frozen=True)
class Doubt:
    """A configuration or a step that could not be ruled out. No run need come to it."""

    property: str
    graph: str
    #: The one that may starve, or neglect its rules.
    process: int | None
    trace: Trace


@dataclass(frozen=True, repr=False)
class Proof(Verdicts, Result):
    """A verdict is true if it is proved for all sizes, false if one refutes it, and else `None`."""

    version: str
    algorithm: str
    graph: str
    reads: tuple[str, ...]
    #: Whether it compares ids, and the result is for every order of distinct ones.
    all_ids: bool
    #: The first few that `require` allows.
    sizes: tuple[int, ...]
    #: The smallest failing size that was found.
    nodes: int | None
    parameters: dict[str, Any]
    from_: str | None
    to: str | None
    daemon: str
    target: str
    holds: bool | None
    from_anywhere: bool | None
    converges: bool | None
    certain: bool | None
    deadlock: bool | None
    self_stabilizing: bool | None
    #: The names of the verdicts that are neither proved nor refuted.
    unknown: tuple[str, ...]
    #: The worst steps are at most a constant times n to this power.
    worst_degree: int | None
    #: Each size up to this one was checked by itself.
    checked: int | None
    warnings: tuple[Vacuity, ...]
    counterexamples: tuple[Counterexample, ...]
    #: The network of each counterexample.
    failing: tuple[str, ...]
    doubts: tuple[Doubt, ...]

    def __post_init__(self) -> None:
        self.parameters.update({name: number(value) for name, value in self.parameters.items()})
