import pytest

from support import loopback


@pytest.fixture(scope="module")
def client():
    with loopback(2) as client:
        yield client
