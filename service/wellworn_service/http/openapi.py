"""The OpenAPI document. Routes read their own bodies, so they say here what FastAPI cannot see."""

from collections.abc import Iterable
from typing import Any

from fastapi import FastAPI
from pydantic import BaseModel, Field

from wellworn_service.http.problems import MEDIA_TYPE

_REF = "#/components/schemas/{model}"
_MEANINGS = {
    400: "The body is not JSON.",
    401: "The key is missing or wrong.",
    403: "The key may not do this, or a web page from elsewhere sent the request.",
    404: "There is no such task, job, model version, site, day or customer.",
    408: "The body stopped arriving.",
    409: "The name is in use, or the live version is not the expected one.",
    410: "The version's weights were pruned.",
    413: "The request is past a size limit.",
    422: "The content is wrong; `errors` names the fields.",
    429: "The service is full. Try again after `Retry-After` seconds.",
    503: "A part of the service is down. Try again after `Retry-After` seconds.",
}
_OF_KEYED_ROUTES = (401, 403, 503)
_OF_BODIES = (400, 408, 413, 422, 429)


class FieldError(BaseModel):
    field: str = Field(examples=["stops[3].demand"])
    stop: str | int | None = Field(description="The id of the stop that the field belongs to.")
    message: str


class ProblemDetails(BaseModel):
    """An error, after RFC 9457."""

    title: str
    status: int
    code: str = Field(description="Stable, and meant for programs. Later releases may add codes.")
    detail: str
    errors: list[FieldError]


class DocumentedApi(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """Moves the schemas that `documented` left in each body to the document's components."""
        if self.openapi_schema is not None:
            return self.openapi_schema
        document = super().openapi()
        schemas = document["components"]["schemas"]
        for path in document["paths"].values():
            for operation in path.values():
                schemas |= operation.pop("x-schemas", {})
        return document


def documented(
    body: type[BaseModel] | None = None, errors: Iterable[int] = (), *, keyed: bool = True, body_required: bool = True
) -> dict[str, Any]:
    """Arguments for a route's decorator: its body, and its `errors` besides those of any body or any keyed route."""
    statuses = set(errors)
    if keyed:
        statuses.update(_OF_KEYED_ROUTES)
    if body:
        statuses.update(_OF_BODIES)
    problem = {"content": {MEDIA_TYPE: {"schema": _reference(ProblemDetails)}}}
    responses = {status: {"description": _MEANINGS[status], **problem} for status in sorted(statuses)}
    extra: dict[str, Any] = {"x-schemas": _schemas(ProblemDetails)}
    if body:
        extra["x-schemas"] |= _schemas(body)
        content = {"application/json": {"schema": _reference(body)}}
        extra["requestBody"] = {"required": body_required, "content": content}
    return {"responses": responses, "openapi_extra": extra}


def _reference(model: type[BaseModel]) -> dict[str, str]:
    return {"$ref": _REF.format(model=model.__name__)}


def _schemas(model: type[BaseModel]) -> dict[str, Any]:
    """The model's schema and those that it refers to, by name."""
    schema = model.model_json_schema(ref_template=_REF)
    referred_to = schema.pop("$defs", {})
    return {**referred_to, model.__name__: schema}
