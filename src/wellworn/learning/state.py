"""What a method carries from one task to the next, beside the weights and the buffer."""

from wellworn.archive import Arrays, pack, unpack

_STEERING_WEIGHTS = 2079


def write_state(arrays: Arrays, method: str) -> bytes | None:
    return pack("method state", {"method": method}, arrays) if arrays else None


def read_state(data: bytes | None, method: str) -> Arrays:
    """Another method's state counts as none."""
    if data is None:
        return {}
    header, arrays = unpack("method state", data)
    return arrays if header["method"] == method else {}


def without_steering(arrays: Arrays, weight_count: int) -> Arrays:
    """A stored vector over all of a model's weights may end in those of a steering, which is passed over."""
    longer = (weight_count + _STEERING_WEIGHTS,)
    return {name: array[:weight_count] if array.shape == longer else array for name, array in arrays.items()}
