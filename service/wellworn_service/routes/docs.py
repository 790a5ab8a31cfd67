"""`/docs`: Swagger UI on `/openapi.json`, from an installed package and not from the internet. It needs no key."""

import base64
import hashlib
import re
from importlib.resources import files

from fastapi import APIRouter, Response
from fastapi.openapi.docs import get_swagger_ui_html

from wellworn.errors import NotFoundError

_FILE_TYPES = {
    "swagger-ui-bundle.js": "text/javascript",
    "swagger-ui.css": "text/css",
    "favicon-32x32.png": "image/png",
}

router = APIRouter(include_in_schema=False)


@router.get("/docs")
async def reference_page() -> Response:
    """Its addresses are relative, so it also works under a proxy's prefix."""
    page = get_swagger_ui_html(
        title="Wellworn API",
        openapi_url="openapi.json",
        swagger_js_url="docs/swagger-ui-bundle.js",
        swagger_css_url="docs/swagger-ui.css",
        swagger_favicon_url="docs/favicon-32x32.png",
        swagger_ui_parameters={"validatorUrl": None},
    )
    page.headers["Content-Security-Policy"] = _policy(bytes(page.body))
    return page


@router.get("/docs/{name}")
def reference_file(name: str) -> Response:
    if name not in _FILE_TYPES:
        raise NotFoundError("the reference page has no such file")
    content = files("fastapi_swagger.resources").joinpath(name).read_bytes()
    return Response(content, media_type=_FILE_TYPES[name], headers={"Cache-Control": "max-age=3600"})


def _policy(page: bytes) -> str:
    """The browser loads nothing from elsewhere, and runs no inline script but the page's own."""
    (script,) = re.findall(rb"<script>(.*?)</script>", page, re.DOTALL)
    digest = base64.b64encode(hashlib.sha256(script).digest()).decode()
    return (
        f"default-src 'self'; script-src 'self' 'sha256-{digest}'; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data:; frame-ancestors 'none'"
    )
