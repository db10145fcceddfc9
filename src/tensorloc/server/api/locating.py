"""Locating, for devices that cannot run the model. Their scans are neither stored nor logged."""

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from tensorloc.runtime.scans import Scans, heard_in
from tensorloc.server import messages
from tensorloc.server.api import Id, Serving, guarded_router
from tensorloc.server.api.survey import JSON_BYTES
from tensorloc.server.guard import GuardedRoute, Handler, needs
from tensorloc.server.locator import answers

_ID = TypeAdapter(Id)


class DirectRoute(GuardedRoute):
    """Parses its two parameters itself, since FastAPI's general way costs more than locating does."""

    def unguarded(self) -> Handler:
        async def handler(request: Request) -> Response:
            try:
                site = _ID.validate_python(request.path_params["site"])
                scan = messages.Scan.model_validate_json(await request.body())
            except ValidationError as error:
                raise RequestValidationError(error.errors()) from None
            return await self.endpoint(site, scan, request.app.state.service)

        return handler


single = guarded_router("Locating", DirectRoute)
router = guarded_router("Locating")


@single.post("/sites/{site}/locate", response_model=messages.Fix, openapi_extra=needs("read"))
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


def _json(content: object) -> Response:
    return Response(to_json(content), media_type="application/json")
