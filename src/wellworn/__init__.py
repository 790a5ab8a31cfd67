"""Vehicle routing with a neural policy that keeps learning.

Each name is imported when it is first used, so that `import wellworn` is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wellworn.errors import InputError, MalformedError, TooLargeError, UnavailableError, WellwornError

if TYPE_CHECKING:
    from wellworn.client import Client
    from wellworn.formats.reading import read
    from wellworn.problem.checked_plan import CheckedPlan
    from wellworn.problem.solution import Solution
    from wellworn.solver.api import solve
    from wellworn.solver.edited.api import check

__all__ = [
    "CheckedPlan",
    "Client",
    "InputError",
    "MalformedError",
    "Solution",
    "TooLargeError",
    "UnavailableError",
    "WellwornError",
    "check",
    "read",
    "solve",
]

_MODULES = {
    "Client": "client",
    "Solution": "problem.solution",
    "read": "formats.reading",
    "solve": "solver.api",
    "CheckedPlan": "problem.checked_plan",
    "check": "solver.edited.api",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
