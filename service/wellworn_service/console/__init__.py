"""The console: a static page, and the few routes that only it uses. Those are no part of the public interface."""

from fastapi import APIRouter

from wellworn_service.console import downloads, examples, page, plans, sites, uploads

router = APIRouter(include_in_schema=False)
for _part in page, examples, uploads, plans, sites, downloads:
    router.include_router(_part.router)
