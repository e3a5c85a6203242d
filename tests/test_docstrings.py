"""Every public class, method and function documents its parameters, and has an example that runs."""

import doctest
import inspect
import shutil

import pytest

import biowarehouse
from biowarehouse import Warehouse
from biowarehouse.models import registry
from docs.make_reference import public_objects
from tests.services import services  # noqa: F401  The example of fetch must meet only the local server.

PUBLIC = dict(public_objects())

pytestmark = pytest.mark.xdist_group("demo")


@pytest.fixture(scope="module")
def demo_copy(demo, tmp_path_factory):
    with Warehouse(shutil.copytree(demo, tmp_path_factory.mktemp("examples") / "warehouse"), progress=False) as opened:
        yield opened


@pytest.mark.parametrize("name", PUBLIC)
def test_it_documents_its_parameters_and_its_example_runs(name, demo_copy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(registry, "_registered", {})
    text = inspect.getdoc(PUBLIC[name])
    if name not in ("Job", "WarehouseError", "IngestError"):  # Users do not construct these.
        headed = {word.strip("*,") for line in text.splitlines() if line[:1] != " " for word in line.split()}
        assert set(inspect.signature(PUBLIC[name]).parameters) - {"self"} <= headed
    names = {public: getattr(biowarehouse, public) for public in biowarehouse.__all__} | {"warehouse": demo_copy}
    example = doctest.DocTestParser().get_doctest(text, names, name, None, 0)
    assert example.examples
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example).failed == 0
