"""The one way in which a route does its work: it reads the body, and then computes an answer on a thread."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from fastapi import Request

from wellworn.errors import CancelledError
from wellworn_service.context import service_of
from wellworn_service.execution.pool import Pool
from wellworn_service.execution.request_solver import RequestSolver
from wellworn_service.http.bodies import read_body
from wellworn_service.http.body_limits import LARGE_BODY_BYTES
from wellworn_service.http.problems import AbandonedError, ShuttingDownError
from wellworn_service.settings import ServiceSettings

Parsed = TypeVar("Parsed")
Result = TypeVar("Result")


async def execute(
    request: Request,
    read: Callable[[bytes, ServiceSettings], Parsed],
    compute: Callable[[Parsed, RequestSolver], Result],
    *,
    is_quick: Callable[[Parsed, RequestSolver], bool] = lambda _parsed, _solver: False,
) -> Result:
    """`compute(read(body, settings), solver)`, within the load limits.

    `read` runs in another process if the body is huge. So it must be a module's function, or a `partial` of one,
    and return what can be pickled.

    `compute` runs in the long lane, unless `is_quick` says that it takes only milliseconds. Its searches end when the
    caller hangs up, the service shuts down, or the longest time limit is reached.
    """
    service = service_of(request)
    pool = service.pool
    settings = service.settings
    body = await read_body(request)
    if service.models.is_behind:
        await asyncio.to_thread(service.models.refresh)
    solver = RequestSolver(service)
    request.state.solves = solver.summaries  # For the request's line in the log.

    def read_and_compute_if_quick() -> tuple[Parsed, list[Result]]:
        """Both in one call, since each change of thread costs a tenth of a quick solve.

        The list holds the result, or is empty if the work is not quick.
        """
        solver.start_clock()
        parsed = read(body, settings)
        if is_quick(parsed, solver):
            return parsed, [compute(parsed, solver)]
        return parsed, []

    if len(body) > LARGE_BODY_BYTES:
        parsed = await pool.read(read, body, settings)
    else:
        parsed, quick_results = await pool.quick.run(read_and_compute_if_quick)
        if quick_results:
            return quick_results[0]
    return await _until_stopped(request, pool, solver, lambda: compute(parsed, solver))


async def _until_stopped(request: Request, pool: Pool, solver: RequestSolver, work: Callable[[], Result]) -> Result:
    """The work keeps its place in the lane until it has really ended, so hanging up is no way past the limit."""
    hanging_up = asyncio.ensure_future(request.receive())  # After the body, only a disconnection can come.
    solver.is_unwanted = lambda: hanging_up.done() or pool.stopping.is_set()
    try:
        return await pool.run(work)
    except CancelledError:
        if hanging_up.done():
            raise AbandonedError from None
        if pool.stopping.is_set():
            raise ShuttingDownError from None
        raise solver.overdue() from None
    finally:
        hanging_up.cancel()
