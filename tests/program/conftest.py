import os

import pytest
from harness import Probe

os.environ.pop("GRAPHVEIL_DATA", None)  # the developer's own data must not be found


@pytest.fixture
def probe(tmp_path):
    return Probe(tmp_path)
