"""Jobs, and the models that they make."""

from typing import Annotated

from fastapi import Body, HTTPException, Request, Response
from sqlalchemy import select

from tensorloc.runtime.modelfile import unpack
from tensorloc.server import messages
from tensorloc.server.api import Id, Serving, gives, guarded_router, saved_as, tagged, unchanged
from tensorloc.server.frames import model_in_frame, release_unused_frame
from tensorloc.server.guard import needs
from tensorloc.server.shelf import require_model
from tensorloc.server.tables import Job, Model, Site

MODEL_BYTES = 64_000_000
BINARY = "application/octet-stream"

router = guarded_router("Training and models")


@router.post("/sites/{site}/jobs", status_code=202)
def start_training(site: Id, service: Serving, new: messages.NewJob | None = None) -> messages.Job:
    """Train in the background. The model in use is served until the new one is whole."""
    new = new or messages.NewJob()
    return messages.Job.model_validate(service.trainer.submit(site, new.seed, new.max_size))


@router.get("/sites/{site}/jobs/{job}")
def get_job(site: Id, job: Id, service: Serving) -> messages.Job:
    with service.database.reading() as session:
        return messages.Job.model_validate(Job.find(session, job, site))


@router.post("/sites/{site}/jobs/{job}/cancel")
def cancel_job(site: Id, job: Id, service: Serving) -> messages.Job:
    """A job that has ended stays as it is."""
    return messages.Job.model_validate(service.trainer.cancel(site, job))


@router.get("/sites/{site}/model", openapi_extra=needs("read"), **gives(BINARY, etag=True))
def download_served_model(site: Id, request: Request, service: Serving) -> Response:
    """The `.tloc` file. Its ETag is its SHA-256."""
    with service.database.reading() as session:
        return _download(request, Site.find(session, site), require_model(session, site))


@router.get("/sites/{site}/models")
def list_models(site: Id, service: Serving) -> list[messages.Model]:
    """Newest first."""
    with service.database.reading() as session:
        query = select(Model).filter_by(site=Site.find(session, site).id).order_by(Model.id.desc())
        return [messages.Model.model_validate(model) for model in session.scalars(query)]


@router.post("/sites/{site}/models", status_code=201, openapi_extra=needs("admin", MODEL_BYTES))
def import_model(
    site: Id, content: Annotated[bytes, Body(media_type=BINARY)], service: Serving
) -> messages.Model:
    """Serve a `.tloc` file that was trained elsewhere."""
    sent = unpack(content, "the upload")
    with service.database.writing() as session:
        fitted = model_in_frame(session, Site.find(session, site), sent)
        model = service.shelf.add(session, site, content if fitted is sent else fitted.to_bytes())
        return messages.Model.model_validate(model)


@router.get("/sites/{site}/models/{model}", **gives(BINARY, etag=True))
def download_model(site: Id, model: Id, request: Request, service: Serving) -> Response:
    with service.database.reading() as session:
        return _download(request, Site.find(session, site), Model.find(session, model, site))


@router.get("/sites/{site}/models/{model}/report", **gives("text/html"))
def get_report(site: Id, model: Id, service: Serving) -> Response:
    with service.database.reading() as session:
        if (report := Model.find(session, model, site).report) is None:
            raise HTTPException(404, "this model has no report")
        return Response(report, 200, saved_as(Site.find(session, site).name, ".html"), "text/html")


@router.post("/sites/{site}/models/{model}/restore")
def restore_model(site: Id, model: Id, service: Serving) -> messages.Model:
    """Serve this model from now on."""
    with service.database.writing() as session:
        service.shelf.serve(session, found := Model.find(session, model, site))
        return messages.Model.model_validate(found)


@router.delete("/sites/{site}/models/{model}", status_code=204)
def delete_model(site: Id, model: Id, service: Serving) -> None:
    """If it is the served one, the site has none until another is trained or restored."""
    with service.database.writing() as session:
        session.delete(Model.find(session, model, site))
        service.shelf.close(site)
        release_unused_frame(session, Site.find(session, site))


def _download(request: Request, site: Site, model: Model) -> Response:
    headers = tagged(model.etag) | saved_as(site.name, ".tloc")
    return unchanged(request, model.etag) or Response(model.content, 200, headers, BINARY)
