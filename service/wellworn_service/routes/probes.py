"""What machines ask of a replica. None of it needs a key or the database."""

import asyncio
from typing import Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel

from wellworn.errors import UnavailableError
from wellworn_service.context import Context
from wellworn_service.http.access import is_reader
from wellworn_service.http.openapi import documented

router = APIRouter(tags=["operations"])


class Health(BaseModel):
    status: Literal["ok"]


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz")
async def alive() -> Health:
    """The process answers."""
    return Health(status="ok")


@router.head("/readyz", include_in_schema=False)
@router.get("/readyz", **documented(errors=(503,), keyed=False))
async def ready(service: Context) -> Health:
    """A model is loaded for each problem, so `/solve` works."""
    if not service.models.is_ready:
        raise UnavailableError("the live models are not loaded yet; the log says why", code="not_ready")
    return Health(status="ok")


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(request: Request, service: Context) -> Response:
    """Figures for Prometheus. Where keys are set, a caller without one sees pseudonyms for tasks and sites."""
    figures = service.metrics.registry if await is_reader(request) else service.metrics.with_pseudonyms
    # Not on FastAPI's threads, which may all be waiting for a database that is down.
    text = await asyncio.to_thread(generate_latest, figures)
    return Response(text, media_type=CONTENT_TYPE_LATEST)
