"""`/models` and `/forgetting`: the versions, which are live, and how they do on each task."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from wellworn.problem.values import WholeNumber
from wellworn.store.records import Forgetting, VersionRecord
from wellworn_service.context import Context
from wellworn_service.http.access import ADMIN, READER
from wellworn_service.http.bodies import Body, Fields, validated
from wellworn_service.http.openapi import documented

router = APIRouter(tags=["learning"])


class Versions(BaseModel):
    models: list[VersionRecord]
    missing_files: list[str] = Field(description="Files that a live version needs, and the checkpoint store has lost.")


class Promotion(Fields):
    expected_live: WholeNumber | None = Field(default=None, description="Promote only if this version is the live one.")


class ForgettingReport(BaseModel):
    problems: list[Forgetting]


@router.get("/models", dependencies=[READER], **documented())
def list_models(service: Context) -> Versions:
    """Every version, rejected ones too. Each problem has one that is live."""
    versions = service.store.versions.all()
    service.models.refresh()
    missing_files = [name for names in service.models.missing_files.values() for name in names]
    return Versions(models=versions, missing_files=missing_files)


@router.post(
    "/models/{version}/promote",
    dependencies=[ADMIN],
    **documented(Promotion, errors=(404, 409, 410), body_required=False),
)
def promote(version: int, body: Body, service: Context) -> VersionRecord:
    """Makes a version live: a rollback, or an override of the gate. This replica serves it before it answers."""
    expected_live = validated(Promotion, body or b"{}", service.settings).expected_live
    promoted = service.store.versions.promote(version, expected_live=expected_live)
    service.models.refresh()
    return promoted


@router.get("/forgetting", dependencies=[READER], **documented())
def forgetting(service: Context) -> ForgettingReport:
    """Each task's gap under the live version and its ancestors, as `gaps[version][task]` by position."""
    return ForgettingReport(problems=service.store.forgetting())
