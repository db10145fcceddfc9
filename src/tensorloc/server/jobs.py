"""Training jobs. They run one at a time, in order, each in a process of its own."""

import logging
import pickle
import queue
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

from fastapi import HTTPException
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from tensorloc.server import worker
from tensorloc.server.database import Database
from tensorloc.server.floors import plans_of
from tensorloc.server.shelf import Shelf
from tensorloc.server.tables import Job, Site, Upload
from tensorloc.server.uploads import survey_of

ACTIVE = ("queued", "running")
INTERRUPTED = "the server stopped while this was training; train again"

log = logging.getLogger(__name__)


def latest_job(session: Session, site: int) -> Job | None:
    return session.scalar(select(Job).filter_by(site=site).order_by(Job.id.desc()).limit(1))


class Trainer:
    """A job's row decides: once it no longer says "running", nothing that its process sends counts."""

    def __init__(self, database: Database, shelf: Shelf) -> None:
        self._database, self._shelf = database, shelf
        self._queue: queue.SimpleQueue[int | None] = queue.SimpleQueue()
        self._processes: dict[int, subprocess.Popen] = {}
        self._stopping = False
        self._thread = threading.Thread(target=self._work, name="trainer", daemon=True)

    def start(self) -> None:
        with self._database.writing() as session:
            self._fail_running(session)
            for job in session.scalars(select(Job.id).filter_by(state="queued").order_by(Job.id)):
                self._queue.put(job)
        self._thread.start()

    def stop(self) -> None:
        with self._database.writing() as session:
            self._stopping = True
            self._fail_running(session)
            for job in self._processes:
                self.kill(job)
        self._queue.put(None)
        self._thread.join()

    def submit(self, site: int, seed: int, max_size: int | None) -> Job:
        with self._database.writing() as session:
            latest = latest_job(session, Site.find(session, site).id)
            if latest and latest.state in ACTIVE:
                raise HTTPException(409, f"this site is being trained already, by job {latest.id}")
            if not session.scalar(select(Upload.id).filter_by(site=site).limit(1)):
                raise HTTPException(409, "this site has no scans yet")
            session.add(job := Job(site=site, seed=seed, max_size=max_size))
        self._queue.put(job.id)
        return job

    def cancel(self, site: int, number: int) -> Job:
        """A job that has ended stays as it is."""
        with self._database.writing() as session:
            job = Job.find(session, number, site)
            if job.state in ACTIVE:
                job.state = "cancelled"
                self.kill(number)
        return job

    def kill(self, job: int) -> None:
        with self._database.lock, suppress(KeyError, ProcessLookupError, PermissionError):
            worker.stop_group(self._processes[job].pid)

    def _fail_running(self, session: Session) -> None:
        session.execute(update(Job).filter_by(state="running").values(state="failed", error=INTERRUPTED))

    def _work(self) -> None:
        while (job := self._queue.get()) is not None:
            try:
                failure = self._run(job)
            except HTTPException as refusal:
                failure = refusal.detail
            except (EOFError, BrokenPipeError, pickle.UnpicklingError):
                failure = "the training process died, perhaps for lack of memory"
            except Exception:
                log.exception("Job %d failed", job)
                failure = "the job failed; the server's log has the details"
            try:
                self._end_process(job)
                if failure:
                    self._update(job, state="failed", error=failure)
            except Exception:  # a full disk, say; later jobs must still run
                log.exception("The end of job %d could not be stored", job)

    def _run(self, number: int) -> str | None:
        """Why the job failed, if it did."""
        with self._database.writing() as session:
            job = session.get(Job, number)
            if self._stopping or job is None or job.state != "queued":
                return None
            job.state, job.stage = "running", "Starting"
            process = self._processes[number] = subprocess.Popen(
                [sys.executable, "-P", "-m", worker.__name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                process_group=0,
            )
        assert process.stdin and process.stdout
        with self._database.reading() as session:
            site = Site.find(session, job.site)
            survey, plans = survey_of(session, site), plans_of(session, site.id)
        pickle.dump(worker.Order(site.name, survey, plans, job.seed, job.max_size), process.stdin)
        process.stdin.flush()
        while True:
            match pickle.load(process.stdout):
                case "progress", stage, done, total:
                    self._update(number, stage=stage, done=done, total=total)
                case "failed", cause:
                    return cause
                case "done", model, report:
                    with self._database.writing() as session:
                        if running := session.scalar(select(Job).filter_by(id=number, state="running")):
                            running.state, running.done = "done", running.total
                            self._shelf.add(session, site.id, model, report, site.revision)
                    # Left to end by itself, joblib has no leaks to warn of.
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(10)
                    return None

    def _end_process(self, job: int) -> None:
        with self._database.lock:
            self.kill(job)
            process = self._processes.pop(job, None)
        if process:
            with suppress(BrokenPipeError), process:
                pass  # leaving the block closes the pipes and waits

    def _update(self, job: int, **values: Any) -> None:
        with self._database.writing() as session:
            session.execute(update(Job).filter_by(id=job, state="running").values(**values))
