"""How alike the processes of an anonymous network can be made to stay."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from restab._result import Result, decode

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True)
class Bounds:
    """What is proved of a class size. The two are equal unless the time ran out."""

    lower: int
    upper: int


@dataclass(frozen=True)
class Symmetricity:
    """The greatest size of the classes that one kind of daemon can keep alike."""

    given_ports: Bounds
    any_ports: Bounds
    #: Whether election and mutual exclusion are solvable with any ports, if the bounds tell.
    solvable: bool | None


@dataclass(frozen=True)
class Witness:
    """The classes, ports and schedule that defeat every deterministic algorithm."""

    partition: tuple[tuple[int, ...], ...]
    ports: tuple[tuple[int, ...], ...]
    schedule: tuple[tuple[int, ...], ...]


@dataclass(frozen=True, repr=False)
class Symmetry(Result):
    """Whether election and mutual exclusion are solvable on a network."""

    graph: str
    nodes: int
    edges: int
    #: `None` if the time ran out, and only the bounds are known.
    sigma_distributed: int | None
    sigma_central: int | None
    distributed: Symmetricity
    central: Symmetricity

    @property
    def names(self) -> tuple[str, ...]:
        """What each process is called. Empty if that is its number."""
        return tuple(self._data.get("names", ()))

    @cached_property
    def view_classes(self) -> NDArray[np.int64]:
        """For each node, the number of its class of equal views."""
        import numpy as np

        return np.array(self._data["view_classes"], np.int64)

    def witness(self, daemon: Literal["distributed", "central"] = "distributed") -> Witness | None:
        """Return what shows that the problems are unsolvable under this daemon, if it was found."""
        found = self._data[daemon].get("witness")
        return None if found is None else decode(Witness, found)

    @cached_property
    def _data(self) -> dict[str, Any]:
        return self.to_dict()
