"""The ways to give an algorithm and a network, and to get them wrong."""

from datetime import timedelta
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

import restab
from support import ENDLESS, FOR_EVER, command


def test_a_name_a_path_and_text_are_alike(tmp_path):
    text, path = restab.algorithms()["herman"], tmp_path / "my ring.stab"
    path.write_text(text)
    given = ["herman", path, str(path), text, restab.Source(text, "mine")]
    results = [restab.check(algorithm, "ring:5", exact=True) for algorithm in given]
    assert [it.algorithm for it in results] == ["herman", "my ring", "my ring", "algorithm", "mine"]
    assert {it.worst.exact for it in results} == {Fraction(16, 5)}
    assert restab.check("var x: bool rule r: x -> x := false goal silent", "path:2").holds


def test_texts_in_a_sweep_are_told_apart():
    texts = [restab.algorithms()[name] for name in ("herman", "dijkstra")]
    rows = restab.sweep("check", texts, "ring:3").rows
    assert [row["algorithm"] for row in rows] == ["algorithm1", "algorithm2"]


def test_networkx_is_read_as_its_file_is(tmp_path):
    graph = nx.Graph([("b", "a"), ("a", "c"), ("c", "d"), ("d", "a")])
    nx.set_node_attributes(graph, {"a": 7, "b": np.int64(3), "c": 9, "d": 1}, "pid")
    graph.nodes["c"]["root"] = True
    graph.edges["a", "c"]["weight"] = 2
    graph.name = str(tmp_path / "kite.graphml")
    nx.write_graphml(graph, graph.name, infer_numeric_types=True)
    source = """
        var d: 0..40
        def far = if root then id else min(q in neighbors: min(40, q.d + weight(q)))
        rule fix: d != far -> d := far
        goal silent
    """
    runs = [restab.simulate(source, it, seed=1, run=0) for it in (graph, graph.name)]
    assert runs[0] == runs[1] and runs[0].names == ("b", "a", "c", "d")
    last = {move.process: move.to for step in runs[0].run.trace.steps for move in step}
    assert [last[p] for p in range(4)] == [(12,), (11,), (9,), (10,)]


def test_a_directed_cycle_has_its_own_left():
    source = "network ring var x: 0..2 rule r: x != left.id -> x := left.id goal silent"
    backwards = nx.DiGraph()
    backwards.add_nodes_from(range(3))
    backwards.add_edges_from([(2, 1), (1, 0), (0, 2)])
    for graph, ids in [(nx.cycle_graph(3), [2, 0, 1]), (backwards, [1, 2, 0])]:
        assert restab.simulate(source, graph, init={"x": ids}).steps.max == 0


def test_many_networkx_graphs():
    graphs = [graph for graph in nx.graph_atlas_g()[2:19] if nx.is_connected(graph)]
    survey, census = (restab.check("coloring", it) for it in (graphs, "connected:2..4"))
    assert (survey.instances, survey.configurations) == (9, census.configurations)
    rings = restab.sweep("check", "dijkstra", (nx.cycle_graph(n) for n in (3, 4, 5)))
    assert [row["nodes"] for row in rings.rows] == [3, 4, 5] and len(rings.fits) == 1


def test_a_format_settles_a_file_with_two_meanings(tmp_path):
    path = tmp_path / "star.txt"
    path.write_text("0 1 2\n1 0\n2 0\n")
    with pytest.raises(restab.InputError, match="--format adjacency"):
        restab.check("coloring", path)
    assert restab.check("coloring", path, format="adjacency").edges == 2
    assert restab.sweep("check", "coloring", str(path), format="adjacency").rows[0]["edges"] == 2


def test_networkx_weights_are_read_as_those_of_a_file():
    source = """var x: 0..9  def total = sum(q in neighbors: weight(q))
                rule add: x != total -> x := total  goal all(p in processes: p.x == 5)"""
    assert restab.check(source, nx.Graph([(0, 1, {"Weight": 5})])).converges
    both = nx.DiGraph([(0, 1, {"weight": 2}), (1, 0, {"weight": 5})])
    with pytest.raises(restab.InputError, match="the weights 2 and 5"):
        restab.check(source, both)
    with pytest.warns(restab.Notice):
        assert restab.check(source, both, format="edges").converges


def test_notices_are_warnings_at_the_callers_line():
    graph = nx.MultiGraph([(0, 1), (0, 1), (1, 2), (3, 4)])
    with pytest.warns(restab.Notice) as notices:
        assert restab.check("coloring", graph, largest_component=True).nodes == 3
    assert [str(it.message) for it in notices] == [
        "networkx: dropped 1 parallel edge",
        "networkx: kept the largest component, with 3 of the 5 nodes",
    ]
    assert notices[0].filename == __file__
    with pytest.warns(restab.Notice, match="vacuous"):
        restab.check("goal true", "ring:3")
    with pytest.warns(restab.Notice, match="on ring:3: error"):
        assert restab.sweep("check", "goal 1 // (n - 3) == 0", "ring:3").status == "error"


def test_starts(tmp_path):
    path = tmp_path / "start.txt"
    path.write_text("x=[0,1,2,0]")
    starts = ["x=[0,1,2,0]", {"x": np.array([0, 1, 2, 0])}, {"x": (0, 1, 2, 0)}, path]
    for start in starts:
        assert restab.check("dijkstra", "ring:4", init=start).worst_start == (
            (0,),
            (1,),
            (2,),
            (0,),
        )


@pytest.mark.parametrize(
    ("given", "value"),
    [(0.3, Fraction(3, 10)), (1e-7, Fraction(1, 10**7)), (np.float64(0.25), 0.25), ("1/n", 0.2)],
)
def test_a_float_is_the_decimal_that_was_typed(given, value):
    result = restab.simulate("herman", "ring:5", params={"bias": given}, runs=1, max_steps=1)
    assert result.parameters["bias"] == Fraction(str(value))


@pytest.mark.parametrize(
    ("algorithm", "graph", "kind", "status"),
    [
        ("hermann", "ring:3", restab.InputError, 2),
        ("herman", "rign:3", restab.InputError, 2),
        ("herman", "missing.gml", restab.InputError, 2),
        ("herman", "ring:4", restab.SourceError, 2),
        ("broken.stab", "ring:3", restab.SourceError, 2),
        ("dining", "ring:99", restab.LimitError, 3),
    ],
)
def test_errors_have_the_commands_message(algorithm, graph, kind, status, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "broken.stab").write_text("var x: bool\nrule r: y -> skip\ngoal x")
    with pytest.raises(restab.Error) as raised:
        restab.check(algorithm, graph)
    shown = command("check", algorithm, "--graph", graph)
    assert (type(raised.value), shown.returncode) == (kind, status)
    message = str(raised.value).removeprefix("error: ")
    assert shown.stderr.startswith(f"error: {message}\n")


def ring(**options):
    return lambda: restab.check("herman", "ring:3", **options)


def on(graph):
    return lambda: restab.check("coloring", graph)


@pytest.mark.parametrize(
    ("call", "kind", "cause"),
    [
        (ring(exatc=True), TypeError, "no `exatc`; did you mean `exact`"),
        (ring(seed=1), TypeError, "exhaustive check takes no `seed`"),
        (ring(search=1, exact=True), TypeError, "a search takes no `exact`"),
        (ring(exact="yes"), TypeError, "`exact`"),
        (ring(params=["bias=1"]), TypeError, "`params` maps"),
        (ring(client=object()), TypeError, "distributed.Client"),
        (ring(daemon="centrl"), restab.InputError, "`daemon`.*`central`"),
        (ring(threads=0), restab.InputError, "`threads`"),
        (ring(within=-1), restab.InputError, "`within`: write a whole number"),
        (ring(timeout=float("nan")), restab.InputError, "`timeout`"),
        (ring(init="x=true", from_="true"), restab.InputError, "only start"),
        (ring(search=1, ids="all"), restab.InputError, "only an exhaustive"),
        (lambda: restab.check("dining", "ring:8", memory="1MB"), restab.LimitError, "memory"),
        (lambda: restab.check(3, "ring:3"), TypeError, "an algorithm is"),
        (on(3), TypeError, "a graph is"),
        (on([]), restab.InputError, "no graph"),
        (on(nx.Graph()), restab.InputError, "at least one node"),
        (on(nx.empty_graph(2)), restab.InputError, "not connected"),
        (on(nx.Graph([(1, "1")])), restab.InputError, "networkx: two nodes have the id `1`"),
        (on(nx.Graph([(0, 1, {"sourceport": 0})])), restab.InputError, "directed graph"),
        (lambda: restab.simulate("herman", "ring:3", runs=0), restab.InputError, "between 1"),
        (lambda: restab.simulate("herman", "ring:3", run=1), restab.InputError, "`seed`"),
        (lambda: restab.symmetry("connected:4"), restab.InputError, "restab.symmetries"),
        (lambda: restab.sweep("prove", "herman", "ring:3"), restab.InputError, "`prove`"),
        (lambda: restab.sweep("check", "herman", []), restab.InputError, "no points"),
        (lambda: restab.sweep("check", "herman", "ring:4"), restab.InputError, "every point"),
        (lambda: restab.sweep("check", "herman", "ring:3", runs=1), TypeError, "no `runs`"),
    ],
)
def test_bad_arguments_are_named(call, kind, cause):
    with pytest.raises(kind, match=cause):
        call()


def test_a_timeout_is_a_limit():
    with pytest.raises(restab.LimitError, match="no answer within the timeout of 50ms"):
        restab.simulate(ENDLESS, "ring:3", timeout=timedelta(milliseconds=50), **FOR_EVER)
    rows = restab.sweep("simulate", ENDLESS, "ring:3,4", timeout="50ms", **FOR_EVER).rows
    assert [row["cause"] for row in rows] == ["no answer within the timeout of 50ms"] * 2


def test_a_survey_that_times_out_keeps_its_finished_sizes():
    with pytest.raises(restab.LimitError, match="timeout") as raised:
        restab.check("coloring", "connected:2..8", timeout=2)
    survey = raised.value.survey
    assert survey.holds is None
    assert [size.nodes for size in survey.sizes] == list(range(2, survey.stopped_at))


def test_memory_is_a_limit_for_a_simulation():
    with pytest.raises(restab.LimitError, match="memory limit"):
        restab.simulate("coloring", "ring:5000000", memory="1MB")


def test_a_sweep_carries_the_notes():
    assert restab.sweep("check", "dijkstra", "ring:3").rows[0]["notes"] == "for one choice of root"
