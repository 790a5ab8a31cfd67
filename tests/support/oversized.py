"""Bodies just past each default limit, and ones that are small in bytes but huge once parsed."""

from wellworn.problem.limits import Limits

LIMITS = Limits()
MEMORY_CAP = ("prlimit", f"--as={2 * 10**9}")
"""Put before a command, it caps each of its processes."""


def _stops(count):
    return b'{"depot":{"x":0,"y":0},"stops":[' + b",".join([b'{"x":1,"y":2}'] * count) + b"]"


def _matrix(stops):
    row = b"[" + b",".join([b"12.5"] * (stops + 1)) + b"]"
    return _stops(stops) + b',"matrix":[' + b",".join([row] * (stops + 1)) + b"]}"


def _swarm(part):
    return b'{"stops":[' + (part + b",") * (LIMITS.max_body_bytes // (len(part) + 1) - 10) + part + b"]}"


OVERSIZED = {
    "body": (413, lambda: b" " * (LIMITS.max_body_bytes + 1)),
    "stops": (413, lambda: _stops(LIMITS.max_stops + 1) + b"}"),
    "matrix": (413, lambda: _matrix(LIMITS.max_matrix_stops + 1)),
    "time limit": (422, lambda: _stops(1) + b',"options":{"time_limit":301}}'),
    "nesting": (400, lambda: b"[" * 100_000),
    "a full body of nesting": (413, lambda: b"[" * LIMITS.max_body_bytes),
    "a full body of empty stops": (413, lambda: _swarm(b"{}")),
    "a full body of numbers": (413, lambda: _swarm(b"0.5")),
}
"""By name: the status of the refusal, and what makes the body."""
