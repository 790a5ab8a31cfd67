"""The page and its files. They hold no data, so they need no key."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from urllib.parse import urlsplit

from fastapi import APIRouter
from fastapi.responses import FileResponse

from wellworn.errors import NotFoundError
from wellworn.formats.sheets.page import STYLE
from wellworn_service.context import Context
from wellworn_service.http.access import READER
from wellworn_service.http.responses import JsonResponse

_FOLDER = Path(__file__).with_name("static")
_FILES = {path.relative_to(_FOLDER).as_posix(): path for path in _FOLDER.rglob("*") if path.is_file()}
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_SHEET_STYLE_HASH = b64encode(sha256(STYLE.encode()).digest()).decode()

router = APIRouter()


@router.get("/")
async def page(service: Context) -> FileResponse:
    return await static_file("index.html", service)


@router.get("/console/static/{name:path}")
async def static_file(name: str, service: Context) -> FileResponse:
    if name not in _FILES:
        raise NotFoundError("the console has no such file")
    file = _FILES[name]
    headers = {"Content-Security-Policy": security_policy(service.settings.tile_url), "Cache-Control": "no-cache"}
    return FileResponse(file, headers=headers, media_type=_TYPES.get(file.suffix))


@router.get("/console/tiles", dependencies=[READER])
async def tiles(service: Context) -> JsonResponse:
    """It needs a key, because a tile server's address often holds one."""
    return JsonResponse({"url": service.settings.tile_url, "attribution": service.settings.tile_attribution})


def security_policy(tile_url: str | None) -> str:
    rules = [
        "default-src 'none'",
        "script-src 'self'",
        f"style-src 'self' 'sha256-{_SHEET_STYLE_HASH}'",  # The tab with the drivers' sheets inherits this policy.
        f"img-src {' '.join(_image_sources(tile_url))}",
        "connect-src 'self'",
        "base-uri 'none'",
        "form-action 'none'",
        "frame-ancestors 'none'",
        "require-trusted-types-for 'script'",  # No string is parsed as HTML, so a user's text cannot become markup.
    ]
    return "; ".join(rules)


def _image_sources(tile_url: str | None) -> list[str]:
    if tile_url is None:
        return ["'self'"]
    address = urlsplit(tile_url)
    tile_server = f"{address.scheme}://{address.netloc.replace('{s}', '*')}"
    return ["'self'", tile_server, "data:"]  # The map stops loading a tile by giving it an empty image.
