"""torch's device, seeds and optimiser, and files of weights. These are plain arrays, and never pickles."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from biowarehouse.models.tagging.neural_settings import NeuralSettings
from biowarehouse.parallel.threads import set_torch_threads, torch_device

Indices = NDArray[np.int64]
Weights = dict[str, Tensor]

_METADATA = "notes.json"

set_torch_threads()  # A worker's task may be the one that imports torch.


def device() -> torch.device:
    return torch_device()


def tensor(array: NDArray[Any]) -> Tensor:
    return torch.as_tensor(array, device=device())


@contextmanager
def seeded_torch(settings: NeuralSettings) -> Iterator[None]:
    """Use the settings' seed and number of threads, and afterwards restore the caller's."""
    threads = torch.get_num_threads()
    # Saving a GPU's random state initialises that GPU, so list only the one that this process uses.
    with torch.random.fork_rng([device()] if device().type == "cuda" else []):
        torch.set_num_threads(settings.threads or threads)
        torch.manual_seed(settings.seed)
        try:
            yield
        finally:
            torch.set_num_threads(threads)


def reseed(*keys: int) -> np.random.Generator:
    """Make what follows depend on `keys` alone, so that a resumed training draws the same numbers."""
    random = np.random.default_rng(keys)
    torch.manual_seed(int(random.integers(1 << 62)))
    return random


def save(path: Path, metadata: Mapping[str, Any], **groups: Mapping[str, Tensor]) -> None:
    """Write named groups of tensors, with metadata that JSON can hold, as one npz file."""
    arrays: dict[str, Any] = {
        f"{group}/{name}": values.detach().cpu().numpy()
        for group, tensors in groups.items()
        for name, values in tensors.items()
    }
    arrays[_METADATA] = np.frombuffer(json.dumps(metadata).encode(), np.uint8)
    with path.open("wb") as file:
        np.savez(file, **arrays)


def unpack(arrays: Mapping[str, NDArray[Any]]) -> tuple[dict[str, Any], dict[str, Weights]]:
    """The metadata and groups, from the arrays of a file that `save` wrote."""
    groups: dict[str, Weights] = {}
    for key in arrays.keys() - {_METADATA}:
        group, name = key.split("/", 1)
        groups.setdefault(group, {})[name] = torch.from_numpy(arrays[key])
    return json.loads(arrays[_METADATA].tobytes()), groups


class Learner:
    """What a checkpoint holds: a network, its optimiser, its best weights so far, and the training loop's metadata."""

    def __init__(self, network: nn.Module, rate: float) -> None:
        self.network, self.rate = network, rate
        self.metadata: dict[str, Any] = {}
        self.best: Weights = {}
        self._optimiser = torch.optim.Adam(network.parameters(), rate, fused=True)

    def step(self, loss: Tensor, rate_factor: float = 1.0) -> None:
        """Take one optimiser step, with the learning rate multiplied by `rate_factor`."""
        self._optimiser.param_groups[0]["lr"] = self.rate * rate_factor
        self._optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        self._optimiser.step()

    def save(self, path: Path) -> None:
        state = self._optimiser.state_dict()["state"]
        moments = {f"{i}/{name}": values for i, kept in state.items() for name, values in kept.items()}
        save(path, self.metadata, network=self.network.state_dict(), best=self.best, moments=moments)

    def restore(self, path: Path) -> None:
        with np.load(path, allow_pickle=False) as arrays:
            self.metadata, groups = unpack(arrays)
        self.best = groups.get("best", {})
        self.network.load_state_dict(groups["network"])
        state: dict[int, Weights] = {}
        for key, values in groups.get("moments", {}).items():
            i, name = key.split("/")
            state.setdefault(int(i), {})[name] = values
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": state})
