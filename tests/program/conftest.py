import pytest
from harness import Probe


@pytest.fixture
def probe(tmp_path):
    return Probe(tmp_path)
