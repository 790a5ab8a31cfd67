"""What a method carries from one task to the next, beside the weights and the buffer."""

from wellworn.archive import Arrays, pack, unpack


def write_state(arrays: Arrays, method: str) -> bytes | None:
    return pack("method state", {"method": method}, arrays) if arrays else None


def read_state(data: bytes | None, method: str) -> Arrays:
    """Another method's state counts as none."""
    if data is None:
        return {}
    header, arrays = unpack("method state", data)
    return arrays if header["method"] == method else {}
