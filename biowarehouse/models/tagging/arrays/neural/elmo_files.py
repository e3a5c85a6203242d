"""ELMo's published format: options in JSON, and TensorFlow's variables in HDF5."""

import json
from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor

from biowarehouse.errors import FormatError, require_extra
from biowarehouse.models.tagging.arrays.neural.elmo import Elmo
from biowarehouse.models.tagging.arrays.neural.runtime import device

_OPTIONS = "options.json"


class ElmoEncoder(Elmo):
    """An ELMo that was read from its files, and that a tagger can copy as it does any `Encoder`."""

    def save(self, folder: Path) -> None:
        write_elmo(self, folder)


def has_elmo_files(folder: Path) -> bool:
    """Either file is enough, so that `read_elmo` can say that the other is missing."""
    return any(folder.glob("*.hdf5")) or any(folder.glob(f"*{_OPTIONS}"))


def _variables(elmo: Elmo) -> Iterator[tuple[str, Tensor]]:
    """Each variable's name in the file, and a view of our weights in the shape that it has there."""
    weights, cnn = elmo.state_dict(), elmo.characters
    yield "char_embed", weights["characters.embedding.weight"]
    for i in range(len(cnn.convolutions)):
        yield f"CNN/W_cnn_{i}", weights[f"characters.convolutions.{i}.weight"].permute(2, 1, 0)[None]
        yield f"CNN/b_cnn_{i}", weights[f"characters.convolutions.{i}.bias"]
    linear = {"characters.projection": "CNN_proj/{}_proj"}
    for i in range(len(cnn.gates)):
        linear[f"characters.gates.{i}"] = f"CNN_high_{i}/{{}}_carry"
        linear[f"characters.transforms.{i}"] = f"CNN_high_{i}/{{}}_transform"
    for torch_name, file_name in linear.items():
        yield file_name.format("W"), weights[f"{torch_name}.weight"].T
        yield file_name.format("b"), weights[f"{torch_name}.bias"]
    for direction in range(2):
        for depth in range(elmo.n_layers - 1):
            stacked = f"MultiRNNCell/Cell{depth}/" if elmo.n_layers > 2 else ""
            torch_name, file_name = f"stacks.{direction}.{depth}", f"RNN_{direction}/RNN/{stacked}LSTMCell"
            yield f"{file_name}/W_0", weights[f"{torch_name}.gates.weight"].T
            yield f"{file_name}/B", weights[f"{torch_name}.gates.bias"]
            yield f"{file_name}/W_P_0", weights[f"{torch_name}.projection.weight"].T


def _only_file(folder: Path, pattern: str) -> Path:
    files = sorted(folder.glob(pattern))
    if len(files) != 1:
        raise FormatError(
            f"{folder} has {len(files)} files named {pattern}. "
            "Put one ELMo model's options and weights in a folder of their own."
        )
    return files[0]


def read_elmo(folder: Path) -> ElmoEncoder:
    """The files may keep their published names, which end in options.json and weights.hdf5."""
    require_extra("h5py", "neural")
    import h5py

    options, weights = _only_file(folder, f"*{_OPTIONS}"), _only_file(folder, "*weights.hdf5")
    try:
        elmo = ElmoEncoder(json.loads(options.read_bytes()))
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise FormatError(f"{options} does not hold ELMo's options ({error!r}). Download it again.") from error
    try:
        with h5py.File(weights, "r") as file:
            for name, view in _variables(elmo):
                if (shape := getattr(file.get(name), "shape", None)) != view.shape:
                    raise FormatError(
                        f"{weights} does not match {options.name}: {name} should have the shape "
                        f"{tuple(view.shape)}, not {shape}. Use the two files of one model."
                    )
                view.copy_(torch.from_numpy(file[name][()]))
    except OSError as error:
        raise FormatError(f"Cannot read {weights}: {error}. Download it again.") from error
    return elmo.to(device()).eval()


def write_elmo(elmo: Elmo, folder: Path) -> None:
    import h5py

    (folder / _OPTIONS).write_text(json.dumps(elmo.options))
    with h5py.File(folder / "lm_weights.hdf5", "w") as file:
        for name, view in _variables(elmo):
            file.create_dataset(name, data=view.cpu().numpy(), track_times=False)
