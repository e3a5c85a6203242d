from pathlib import Path

import pytest
from hypothesis import settings

from biowarehouse import Warehouse

SHARED = Path(__file__).parents[2] / "shared" / "data"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def warehouse(tmp_path):
    with Warehouse(tmp_path / "warehouse", progress=False) as opened:
        yield opened


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the real data in ../shared/data")
    return SHARED
