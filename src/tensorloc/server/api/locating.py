"""Locating, for devices that cannot run the model. Their scans are neither stored nor logged."""

import re

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from pydantic_core import to_json
from starlette.types import ASGIApp, Receive, Scope, Send

from tensorloc.runtime.scans import Scans, heard_in
from tensorloc.server import messages
from tensorloc.server.api import Id, Serving, guarded_router
from tensorloc.server.api.survey import JSON_BYTES
from tensorloc.server.guard import guarded, needs
from tensorloc.server.locator import answers
from tensorloc.server.refusals import REFUSALS, refusal

router = guarded_router("Locating")
_ONE_SCAN = needs("read")


@router.post("/sites/{site}/locate", response_model=messages.Fix, openapi_extra=_ONE_SCAN)
async def locate(site: Id, scan: messages.Scan, service: Serving) -> Response:
    shelf = service.shelf
    locator = shelf.locators.get(site) or await run_in_threadpool(shelf.open, site)
    return _json(await locator.locate(heard_in(scan.readings)))


@router.post(
    "/sites/{site}/locate/batch", response_model=list[messages.Fix], openapi_extra=needs("read", JSON_BYTES)
)
def locate_batch(site: Id, batch: messages.Batch, service: Serving) -> Response:
    """A fix for each scan, in order."""
    model = service.shelf.open(site).model
    return _json(answers(model.locate_many(Scans.from_dicts(scan.readings for scan in batch.scans))))


class Shortcut:
    """Middleware that calls `locate` itself: routing and general parsing cost more than a scan in a batch."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._match = re.compile(r"/api/sites/([1-9][0-9]{0,14})/locate").fullmatch
        self._handler = guarded(self._locate, _ONE_SCAN)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST" or not (path := self._match(scope["path"])):
            return await self.app(scope, receive, send)
        scope["path_params"] = {"site": path[1]}
        request = Request(scope, receive)
        try:
            response = await self._handler(request)
        except REFUSALS as error:
            response = await refusal(request, error)
        await response(scope, receive, send)

    async def _locate(self, request: Request) -> Response:
        try:
            scan = messages.Scan.model_validate_json(await request.body())
        except ValidationError as error:
            raise RequestValidationError(error.errors()) from None
        return await locate(int(request.path_params["site"]), scan, request.app.state.service)


def _json(content: object) -> Response:
    return Response(to_json(content), media_type="application/json")
