"""The examples in the manual and the package are true."""

import doctest
from pathlib import Path

import restab


def test_the_manual(client):
    page = Path(__file__).parents[2] / "docs" / "python.md"
    failed, tried = doctest.testfile(str(page), module_relative=False, globs={"client": client})
    assert tried and not failed


def test_the_docstring():
    failed, tried = doctest.testmod(restab)
    assert tried and not failed
