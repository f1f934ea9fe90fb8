from collections.abc import Callable, Sequence
from typing import final

from restab._inputs import AlgorithmInput, GraphInput, Path

__all__ = [
    "EDGE_ATTRIBUTES",
    "NEAR_WEIGHTS",
    "NODE_ATTRIBUTES",
    "VERSION",
    "Outcome",
    "algorithms",
    "check",
    "command",
    "prove",
    "simulate",
    "sweep",
    "symmetries",
    "symmetry",
    "verify",
    "work",
]

VERSION: str
NODE_ATTRIBUTES: list[str]
EDGE_ATTRIBUTES: list[str]
NEAR_WEIGHTS: list[str]

@final
class Outcome:
    @property
    def kind(self) -> str: ...
    @property
    def seed(self) -> int | None: ...
    def fields(self) -> str: ...
    def json(self) -> str: ...
    def text(self) -> str: ...
    def html(self, code: str, is_framed: bool) -> str: ...
    def columns(self) -> list[tuple[str, str, bytearray]]: ...

def algorithms() -> list[tuple[str, str]]: ...
def command(arguments: Sequence[str], launcher: Sequence[str]) -> int: ...
def check(algorithm: AlgorithmInput, graph: GraphInput, options: dict[str, object]) -> Outcome: ...
def prove(algorithm: AlgorithmInput, graph: str | None, options: dict[str, object]) -> Outcome: ...
def verify(certificate: Path, options: dict[str, object]) -> Outcome: ...
def simulate(
    algorithm: AlgorithmInput, graph: GraphInput, options: dict[str, object]
) -> Outcome: ...
def sweep(
    task: str,
    algorithms: Sequence[AlgorithmInput],
    graphs: Sequence[GraphInput],
    options: dict[str, object],
) -> Outcome: ...
def symmetry(graph: GraphInput, options: dict[str, object]) -> Outcome: ...
def symmetries(graph: GraphInput, options: dict[str, object]) -> list[Outcome]: ...
def work(piece: bytes, threads: int, memory: int | None, poll: Callable[[], None]) -> bytes: ...
