"""A site's models: all are kept, and one is served."""

import hashlib

from fastapi import HTTPException
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from tensorloc.runtime.modelfile import unpack
from tensorloc.server.database import Database
from tensorloc.server.locator import Locator
from tensorloc.server.tables import Model, Site


def served_model(session: Session, site: int) -> Model | None:
    return session.scalar(select(Model).filter_by(site=Site.find(session, site).id, served=True))


def require_model(session: Session, site: int) -> Model:
    if (model := served_model(session, site)) is None:
        raise HTTPException(404, "this site has no model yet")
    return model


class Shelf:
    """Changes take a session from `Database.writing`, whose lock keeps `open` from loading an old model."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.locators: dict[int, Locator] = {}

    def add(
        self,
        session: Session,
        site: int,
        content: bytes,
        report: str | None = None,
        revision: int | None = None,
    ) -> Model:
        """Keep a model and serve it."""
        model = Model(
            site=site,
            revision=revision,
            etag=hashlib.sha256(content).hexdigest(),
            size=len(content),
            summary=unpack(content).summary,
            has_report=report is not None,
            content=content,
            report=report,
        )
        self.serve(session, model)
        return model

    def serve(self, session: Session, model: Model) -> None:
        session.execute(update(Model).filter_by(site=model.site, served=True).values(served=False))
        model.served = True
        session.add(model)
        session.flush()
        self.close(model.site)

    def open(self, site: int) -> Locator:
        """The served model, ready to locate. It is then in `locators`."""
        if locator := self.locators.get(site):
            return locator
        with self._database.lock, self._database.reading() as session:
            if site not in self.locators:
                self.locators[site] = Locator(unpack(require_model(session, site).content))
            return self.locators[site]

    def close(self, site: int) -> None:
        self.locators.pop(site, None)
