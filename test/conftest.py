import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings, which are not ours to ship."""
    folder = os.environ.get("HEADPOSE_DATA")
    if not folder:
        pytest.skip("needs the evaluation recordings: set HEADPOSE_DATA to their folder")
    return Path(folder).resolve(strict=True)
