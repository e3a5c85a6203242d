"""Which other runs a phenotype model needs in order to predict."""

from biowarehouse.jobs.runs import Run
from biowarehouse.phenotypes.saved import Description
from biowarehouse.store.snapshot import Snapshot


def word_vectors(snapshot: Snapshot, run: Run) -> list[str]:
    """The saved model names them even where training chose them by itself."""
    embedding = Description.load(snapshot.model_folder(run["run"])).embedding
    return [embedding["run"]] if embedding else []
