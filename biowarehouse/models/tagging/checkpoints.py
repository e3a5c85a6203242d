"""For `rnn-tagger` and `elmo`: keep checkpoints in the warehouse's cache, so that interrupted training can resume."""

import fcntl
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from xxhash import xxh3_64_hexdigest

from biowarehouse import __version__
from biowarehouse.models.tagging.arrays.neural.monitor import Monitor, Resumable
from biowarehouse.models.tagging.neural_settings import NeuralSettings
from biowarehouse.runs.job import Job
from biowarehouse.store.folder import held, is_held, replacing


@contextmanager
def checkpointing(job: Job, settings: NeuralSettings, *other_inputs: str) -> Iterator[Monitor]:
    """A monitor whose checkpoint is keyed by the training's inputs and settings, not its name. Success removes it."""
    store, results = job.snapshot.folder, job.results
    inputs = (__version__, results.fingerprint, results.dependencies, replace(settings, threads=0), other_inputs)
    folder = store.cache / f"training-{xxh3_64_hexdigest(repr(inputs).encode())}"
    with ExitStack() as stack:
        with store.locked():
            if is_held(folder):  # The same training is under way under another name.
                folder = job.workspace / "training"
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(held(folder, fcntl.LOCK_EX))
        file = folder / "state.npz"

        def resume(training: Resumable) -> None:
            if file.exists():
                training.restore(file)
                job.reporter.note("Resuming an interrupted training.")

        def checkpoint(training: Resumable) -> None:
            with replacing(file) as draft:
                training.save(draft)

        with job.reporter.bar(f"Training {job.name}") as progress:
            yield Monitor(progress, job.reporter.note, resume, checkpoint)
        with store.locked():
            shutil.rmtree(folder)
