"""The schema's versions, backups, and starting on a folder that cannot be used."""

import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tensorloc.runtime.errors import InputError
from tensorloc.server.database import Database
from tensorloc.server.running import run
from tensorloc.server.service import open_service
from tensorloc.server.tables import Row


def test_the_migrations_make_the_tables_that_the_code_uses(tmp_path):
    with Database(tmp_path / "new.db").engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Row.metadata) == []
        assert connection.exec_driver_sql("PRAGMA foreign_keys").scalar() == 1


def test_a_database_of_a_newer_release_is_refused_untouched(tmp_path):
    Database(path := tmp_path / "new.db").engine.dispose()
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '999'")
    before = path.read_bytes()
    with pytest.raises(InputError, match="schema 999, from a newer tensorloc"):
        Database(path)
    assert path.read_bytes() == before


def test_a_file_that_is_no_database_is_named(tmp_path):
    (tmp_path / "other.db").write_text("some other file" * 100)
    with pytest.raises(InputError, match=r"other\.db: file is not a database"):
        Database(tmp_path / "other.db")


def test_a_folder_or_port_in_use_is_named(server, tmp_path):
    with pytest.raises(InputError, match="another tensorloc server"), open_service(server.data):
        pass
    with pytest.raises(InputError, match=r"cannot listen on 127\.0\.0\.1, port \d+: Address already in use"):
        run(tmp_path, "127.0.0.1", int(server.url.rpartition(":")[2]), new_admin_token=False)


def test_a_backup_of_a_running_server_is_whole_and_its_admin_token_can_be_replaced(server, site, own_server):
    site.post("/scans", json={"scans": [{"x": 0, "y": 0, "readings": {"ap": -50}}]})
    phone = site.post("/tokens", json={"name": "phone", "role": "read"})["token"]
    own_server.data.mkdir()
    with closing(sqlite3.connect(server.data / "tensorloc.db")) as connection:
        connection.execute("VACUUM INTO ?", [str(own_server.data / "tensorloc.db")])

    own_server.start("--new-admin-token")
    assert (own_server.data / "admin-token").stat().st_mode & 0o077 == 0
    assert own_server.client(server.token).get("me").status_code == 401
    assert own_server.client(phone).get(site.path).json() == site.get()
    assert own_server.admin.get(f"{site.path}/survey.csv").text == "x,y,ap\n0.0,0.0,-50\n"
