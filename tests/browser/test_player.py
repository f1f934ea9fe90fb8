"""Playing a run."""

import json
import math
import time

import pytest
from playwright.sync_api import expect

LOOP = "check dijkstra -g ring:5 -p k=3"
WORST = "check dijkstra -g ring:5"


def expect_step(page, step):
    expect(page.locator(".status .strong")).to_contain_text(f"Step {step} of")


def row(page, heading):
    return page.locator(f".processes tr:has(th:text-is('{heading}')) td").all_text_contents()


def centers(page):
    read = "all => all.map(node => [node.cx.baseVal.value, node.cy.baseVal.value])"
    return page.locator(".node circle:last-of-type").evaluate_all(read)


def test_every_step_is_that_of_the_saved_run(show, tmp_path):
    page = show("simulate dijkstra -g ring:7 --seed 4 --save run.json")
    run = json.loads((tmp_path / "run.json").read_text())["run"]
    x = [state[0] for state in run["start"]]
    assert len(run["steps"]) > 3
    for step, moves in enumerate([[], *run["steps"]]):
        rules = {move["process"]: move["rule"] for move in moves}
        for move in moves:
            x[move["process"]] = move["to"][0]
        privileged = [(x[p] == x[p - 1]) == (p == 0) for p in range(7)]

        expect_step(page, step)
        assert page.locator(".node text").all_text_contents() == row(page, "x") == list(map(str, x))
        assert row(page, "moved by") == [rules.get(p, "") for p in range(7)]
        assert [cell == "★" for cell in row(page, "critical")] == privileged
        enabled = "all => all.map(node => node.classList.contains('enabled'))"
        assert page.locator(".node").evaluate_all(enabled) == privileged
        marks = page.locator("[data-pane=network] svg")
        assert marks.locator("> .critical").count() == sum(privileged)
        assert marks.locator("> .moved").count() == len(moves)
        assert all(rule in marks.locator("> text").all_text_contents() for rule in rules.values())
        assert ("in the target" in page.inner_text(".status")) == (sum(privileged) == 1)
        page.keyboard.press("ArrowRight")


def test_keys_buttons_slider_and_diagram_all_seek(show):
    page = show(WORST)
    for key, step in [("ArrowRight", 1), ("End", 24), ("ArrowRight", 24), ("ArrowLeft", 23)]:
        page.keyboard.press(key)
        expect_step(page, step)
    for name, step in [("First step", 0), ("Step back", 0), ("Step forward", 1), ("Last step", 24)]:
        page.get_by_role("button", name=name).click()
        expect_step(page, step)
    page.get_by_role("slider").fill("7")
    page.keyboard.press("ArrowRight")
    expect_step(page, 8)
    page.locator(".cells").scroll_into_view_if_needed()
    cells = page.locator(".cells").bounding_box()
    page.mouse.click(cells["x"] + 9, cells["y"] + cells["height"] * 15.5 / 25)
    expect_step(page, 15)
    page.keyboard.press("f")
    expect(page.locator("figure:fullscreen")).to_be_visible()
    page.keyboard.press("PageDown")
    expect_step(page, 16)


def test_play_stops_at_the_end_and_on_request(show):
    page = show(WORST)
    page.clock.install()
    page.clock.pause_at(time.time() + 1000)
    page.keyboard.press("Space")
    page.clock.run_for(1600)
    expect_step(page, 3)
    page.get_by_role("button", name="Pause").click()
    page.clock.run_for(5000)
    expect_step(page, 3)
    page.keyboard.press("+")
    page.get_by_role("button", name="Play").click()
    page.clock.run_for(5000)
    expect_step(page, 24)
    expect(page.locator(".play")).to_have_text("Play")


def test_a_loop_goes_round(show):
    page = show(LOOP, 1)
    start = row(page, "x")
    page.keyboard.press("End")
    assert row(page, "x") == start and "back at step 0" in page.inner_text(".status")
    page.keyboard.press("ArrowRight")
    expect_step(page, 1)


def test_a_ring_is_a_circle_and_a_grid_is_a_grid(show):
    ring = centers(show("simulate herman -g ring:11"))
    middle = [sum(axis) / 11 for axis in zip(*ring, strict=True)]
    radii = [math.dist(point, middle) for point in ring]
    assert min(radii) > 100 and max(radii) - min(radii) < 1
    grid = centers(show("simulate coloring -g grid:3x5"))
    assert [len(set(axis)) for axis in zip(*grid, strict=True)] == [5, 3]


def test_pointers_are_arrows(show):
    page = show("simulate matching -g path:4 --init partner=[1,0,none,2]")
    assert page.locator(".pointer").count() == 3


def painted(page, rows, columns):
    """The cells of the diagram that are marked, row by row."""
    marked = """(path, [rows, columns]) => Array.from({length: rows}, (_, y) =>
        [...Array(columns).keys()].filter(x => path.isPointInFill({x: x + 0.5, y: y + 0.5})))"""
    return page.locator(".cells path").evaluate(marked, [rows, columns])


def test_the_diagram_shows_tokens_meeting(show, tmp_path):
    page = show("simulate herman -g ring:41 --seed 3 --save run.json")
    run = json.loads((tmp_path / "run.json").read_text())["run"]
    rows = [run["start"], *([move["to"] for move in moves] for moves in run["steps"])]
    tokens = [[p for p in range(41) if x[p] == x[p - 1]] for x in rows]
    assert len(tokens[0]) > 9 and len(tokens[-1]) == 1

    # Turned, each row keeps its gaps, and its tokens stay near those of the row before.
    turned = painted(page, len(rows), 41)
    for shown, real in zip(turned, tokens, strict=True):
        assert any(sorted((p + turn) % 41 for p in real) == shown for turn in range(41))
    still = sum(p in old for old, new in zip(turned, turned[1:], strict=False) for p in new)
    assert still > 0.65 * sum(map(len, turned))
    page.get_by_label("cancel the drift").uncheck()
    assert painted(page, len(rows), 41) == tokens


@pytest.mark.parametrize(
    ("run", "status", "last"),
    [
        ("herman -g ring:1000001 --max-steps 4", 3, "4"),
        ("dijkstra -g ring:5 -p k=3 -d synchronous --init x=[0,0,2,1,0]", 3, "1,000,000"),
        ("herman -g ring:399 --max-steps 5000", 3, "5,000"),
    ],
)
def test_large_runs_stay_small_in_the_browser(show, run, status, last):
    page = show(f"simulate {run} --runs 1 --seed 1", status)
    assert page.locator("*").count() < 5000
    page.keyboard.press("End")
    expect_step(page, last)


def test_a_long_run_has_its_ends_in_full(show):
    page = show("simulate herman -g ring:399 --max-steps 5000 --runs 1 --seed 1", 3)
    page.get_by_label("Frames").select_option(label="last 100 steps")
    page.get_by_role("button", name="Step forward").click()
    expect_step(page, "4,901")
