"""BIOM tables: version 1 in JSON, and version 2 in HDF5."""

import io
import json
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from biowarehouse.errors import FormatError
from biowarehouse.formats import tables
from biowarehouse.formats.lineages import are_lineages
from biowarehouse.formats.profiles.matrix import Matrix, Taxon
from biowarehouse.formats.profiles.recognition import HDF5_MAGIC
from biowarehouse.formats.streams import Member

MAX_HDF5_BYTES = 1 << 30
MAX_CELLS = 200_000_000  # That are not zero.

_Parts = tuple[list[str], list[str], list[str], csr_array]
"""The features, their lineages if there are any, the samples and the amounts."""


def read_biom(member: Member) -> Matrix:
    try:
        features, lineages, samples, amounts = (_hdf5 if member.head.startswith(HDF5_MAGIC) else _json)(member)
        amounts.check_format(full_check=True)
    except (OSError, LookupError, TypeError, ValueError, AttributeError, RuntimeError) as error:
        raise FormatError(f"not a readable BIOM table ({error}); export it again") from error
    if not np.all(np.isfinite(amounts.data) & (amounts.data >= 0)):
        raise FormatError("it has negative or missing values; give counts or shares, before any log transform")
    if any(lineages):
        return Matrix("biom", [Taxon.plain(lineage or "Unassigned") for lineage in lineages], samples, amounts)
    return Matrix("biom", list(map(Taxon.plain, features)), samples, amounts, not are_lineages(features[:1000]))


def _hdf5(member: Member) -> _Parts:
    import h5py

    with h5py.File(io.BytesIO(member.whole(MAX_HDF5_BYTES))) as file:

        def read(path: str) -> Any:
            dataset = file[path]
            if dataset.size > MAX_CELLS or dataset.external or dataset.is_virtual:
                raise FormatError(f"{path} is past the limit of {MAX_CELLS:,} values, or lies in another file")
            return dataset.asstr("utf-8")[()].tolist() if h5py.check_string_dtype(dataset.dtype) else dataset[()]

        features, samples = (list(map(str, read(f"{axis}/ids"))) for axis in ("observation", "sample"))
        data, indices, bounds = (read(f"observation/matrix/{part}") for part in ("data", "indices", "indptr"))
        stated = [key for key in file.get("observation/metadata", ()) if key.lower() in ("taxonomy", "taxon")]
        lineages = list(map(_joined, read(f"observation/metadata/{stated[0]}"))) if stated else []
    if len(lineages) not in (0, len(features)):
        raise ValueError("its taxonomy does not have one row a feature")
    amounts = csr_array((data.astype(float), indices, bounds), shape=(len(features), len(samples)))
    return features, lineages, samples, amounts


def _json(member: Member) -> _Parts:
    table = json.loads(tables.whole_text(member))
    features, samples = ([str(item["id"]) for item in table[axis]] for axis in ("rows", "columns"))
    metadata = ({key.lower(): value for key, value in (row.get("metadata") or {}).items()} for row in table["rows"])
    lineages = [_joined(stated.get("taxonomy") or stated.get("taxon") or "") for stated in metadata]
    shape, data = (len(features), len(samples)), np.array(table["data"], float)
    if table.get("matrix_type") == "dense":
        return features, lineages, samples, csr_array(data.reshape(shape))
    rows, columns, values = data.reshape(-1, 3).T
    return features, lineages, samples, csr_array((values, (rows.astype(int), columns.astype(int))), shape=shape)


def _joined(ranks: str | list[str | None]) -> str:
    return ranks if isinstance(ranks, str) else "; ".join(filter(None, (str(rank or "").strip() for rank in ranks)))
