"""The one container of stored arrays: safetensors, with a JSON header and a format version."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic_core import from_json
from safetensors import SafetensorError
from safetensors.numpy import load, save

from wellworn.errors import CorruptError

FORMAT_VERSION = 1
_HEADER = "__header__"

Arrays = dict[str, NDArray[Any]]


def pack(kind: str, header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> bytes:
    """Equal content gives equal bytes. `kind` names the content in errors, and `unpack` checks it."""
    text = json.dumps({"kind": kind, "format": FORMAT_VERSION, **header}, sort_keys=True)
    contiguous = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    return save(contiguous | {_HEADER: as_array(text.encode())})


def unpack(kind: str, data: bytes) -> tuple[dict[str, Any], Arrays]:
    found, header, arrays = _open(kind, data)
    if found != kind:
        raise CorruptError(f"expected a {kind}, but found a {found}")
    return header, arrays


def kind_of(data: bytes, name: str) -> str:
    """The kind that the data was packed as. `name` is what errors call it."""
    return _open(name, data)[0]


def as_array(data: bytes) -> NDArray[np.uint8]:
    """Bytes as an array, so that one archive can hold another."""
    return np.frombuffer(data, dtype=np.uint8)


def _open(name: str, data: bytes) -> tuple[str, dict[str, Any], Arrays]:
    try:
        arrays = dict(sorted(load(data).items()))  # The library gives them in another order in each process.
        header = from_json(arrays.pop(_HEADER).tobytes())
        kind = header.pop("kind")
        version = header.pop("format")
    except (SafetensorError, KeyError, ValueError) as error:
        raise CorruptError(f"the {name} is cut short or damaged: {error}") from error
    if version > FORMAT_VERSION:
        raise CorruptError(f"the {name} has format {version}, from a newer release: upgrade Wellworn")
    return kind, header, arrays
