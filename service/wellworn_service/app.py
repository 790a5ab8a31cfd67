"""The application: its routes, its middleware, and what starts and stops with it."""

import asyncio
import gc
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import NoReturn

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware

from wellworn.solver.solve import warm_up
from wellworn_service import console
from wellworn_service.context import Service
from wellworn_service.http.body_limits import BodyLimits
from wellworn_service.http.openapi import DocumentedApi
from wellworn_service.http.request_log import RequestLog
from wellworn_service.routes import check, docs, drift, instances, jobs, models, probes, sites, solve, tasks, vroom

ROUTERS = (
    solve.router,
    jobs.router,
    check.router,
    vroom.router,
    sites.router,
    tasks.router,
    instances.router,
    models.router,
    drift.router,
    probes.router,
    docs.router,
    console.router,
)

_DESCRIPTION = """Vehicle routing with a neural policy that keeps learning.

Times are seconds, and gaps are fractions. Later releases may add fields to answers, and new error and warning
codes: a client should accept both."""


def create_app(service: Service) -> FastAPI:
    app = DocumentedApi(
        title="Wellworn",
        description=_DESCRIPTION,
        version=version("wellworn"),
        lifespan=_lifespan,
        docs_url=None,  # FastAPI's own two pages load their scripts from the internet.
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={HTTPException: _pass_on, RequestValidationError: _pass_on},
    )
    app.state.service = service
    for router in ROUTERS:
        app.include_router(router)
    # The last one added is the outermost. `BodyLimits` raises from `receive`, so `RequestLog` still sees its errors.
    app.add_middleware(RequestLog, metrics=service.metrics)
    app.add_middleware(BodyLimits, max_body_bytes=service.settings.max_body_bytes, counts=service.counts)
    if service.settings.allowed_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=sorted(service.settings.allowed_origins),
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=["Location", "Preference-Applied", "Retry-After", "X-Request-ID"],
        )
    return app


async def _pass_on(_: Request, error: Exception) -> NoReturn:
    """`RequestLog` answers for every error, FastAPI's own too."""
    raise error


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    service: Service = app.state.service
    await asyncio.gather(asyncio.to_thread(warm_up), asyncio.to_thread(service.models.start))
    await service.pool.run_in_process(os.getpid)  # No request should wait for the fork server's imports.
    service.watcher.start()
    gc.freeze()  # A full collection of everything imported would stall some request for 100 ms.
    gc.enable()
    yield
    service.watcher.stop()
    service.models.stop()
    service.pool.close()
