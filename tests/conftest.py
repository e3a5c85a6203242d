import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from biowarehouse import Warehouse
from tests.samples import mesh, topical, write

SHARED = Path(__file__).parents[2] / "shared" / "data"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def blank(tmp_path_factory):
    """Copying an empty warehouse is quicker than making one."""
    with Warehouse(tmp_path_factory.mktemp("blank"), progress=False) as opened:
        return opened.path


@pytest.fixture
def warehouse(tmp_path, blank):
    with Warehouse(shutil.copytree(blank, tmp_path / "warehouse"), progress=False) as opened:
        yield opened


@pytest.fixture
def load(warehouse, tmp_path):
    """Write files, given by name, and ingest them."""

    def ingest(files, *arguments, **options):
        return warehouse.ingest([write(tmp_path, *file) for file in files.items()], *arguments, **options)

    return ingest


@pytest.fixture
def corpus(warehouse, load):
    """A warehouse with MeSH and 80 abstracts on two topics."""
    load({"desc2024.xml": mesh(), "topics.xml": topical(range(1, 81))})
    return warehouse


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the real data in ../shared/data")
    return SHARED


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The folder of a warehouse that the demo has filled."""
    with Warehouse(tmp_path_factory.mktemp("demo"), progress=False) as opened:
        opened.demo()
        return opened.path
