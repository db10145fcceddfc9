"""The first schema. A step that has been released is never edited."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    text, whole, real, flag, blob, json = (
        sa.String,
        sa.Integer,
        sa.Double,
        sa.Boolean,
        sa.LargeBinary,
        sa.JSON,
    )
    _table("site", [], {"name": text, "revision": whole, "frame?": json}, unique=["name"])
    _table("floor", ["site"], {"site": whole, "building": text, "floor": text})
    _table(
        "plan",
        ["floor"],
        {"floor": whole, "width": whole, "height": whole, "to_pixels": json, "in_degrees": flag}
        | {"media_type": text, "etag": text, "image": blob},
    )
    _table(
        "token",
        ["site"],
        {"site?": whole, "name": text, "role": text, "digest": text, "created": text},
        unique=["digest"],
    )
    _table(
        "upload",
        ["site"],
        {"site": whole, "name": text, "token": whole, "sender": text, "digest": text, "scans": whole}
        | {"x": real, "y": real, "created": text, "content": blob},
        unique=["site", "digest"],
    )
    _table("coverage", ["upload", "floor"], {"upload": whole, "floor": whole, "scans": whole, "points": blob})
    _table(
        "job",
        ["site"],
        {"site": whole, "seed": whole, "max_size?": whole, "state": text, "stage": text, "done": whole}
        | {"total": whole, "error?": text, "created": text},
    )
    _table(
        "model",
        ["site"],
        {"site": whole, "served": flag, "revision?": whole, "etag": text, "size": whole, "summary": json}
        | {"has_report": flag, "created": text, "content": blob, "report?": text},
    )


def _table(name: str, parents: list[str], columns: dict, unique: list[str] | None = None) -> None:
    """A column whose name ends in a question mark may be null."""
    op.create_table(
        name,
        sa.Column("id", sa.Integer, primary_key=True),
        *(sa.Column(each.rstrip("?"), kind, nullable=each.endswith("?")) for each, kind in columns.items()),
        *(
            sa.ForeignKeyConstraint([parent], [f"{parent}.id"], f"{name}_of_{parent}", ondelete="CASCADE")
            for parent in parents
        ),
        *([sa.UniqueConstraint(*unique, name="_".join([name, "unique", *unique]))] if unique else []),
        sqlite_autoincrement=True,
    )
    for parent in parents:
        op.create_index(f"{name}_by_{parent}", name, [parent])
