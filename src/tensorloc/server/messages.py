"""The JSON that the API takes and gives."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

MOST_SCANS = 10_000
MOST_READINGS = 2_000
LONGEST_NAME = 200

Label = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=LONGEST_NAME, pattern=r"^[^\x00-\x1f\x7f]*$")
]
Name = Annotated[Label, StringConstraints(min_length=1)]
Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Metres = Annotated[Number, Field(ge=-1e9, le=1e9)]
Readings = Annotated[
    dict[Name, Number | None],
    Field(
        max_length=MOST_READINGS,
        description="dBm by BSSID or beacon name.",
        examples=[{"aa:bb:cc:00:00:01": -48, "aa:bb:cc:00:00:02": -71}],
    ),
]


class Question(BaseModel):
    """A field that is not known is refused: `flor` must not put scans on the wrong floor."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class Answer(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Refusal(Answer):
    detail: str


class NewSite(Question):
    name: Name = Field(examples=["Head office"])


class NewFloor(Question):
    building: Label = ""
    floor: Label = ""


class NewToken(Question):
    name: Name = Field(examples=["Tablet 1"])
    role: Literal["read", "survey"]


class NewJob(Question):
    seed: int = Field(default=0, ge=0, lt=2**32)
    max_size: int | None = Field(default=None, ge=1, lt=2**32, description="A hard cap on the model's bytes.")


class Scan(BaseModel):
    """A scan to be located. Other fields are passed over."""

    readings: Readings


class Batch(Question):
    scans: list[Scan] = Field(max_length=MOST_SCANS)


class PlacedScan(Question):
    """A scan with `x` and `y` in metres, or with `latitude` and `longitude`."""

    x: Metres | None = Field(None, examples=[4.5])
    y: Metres | None = Field(None, examples=[1.5])
    latitude: Number | None = Field(None, ge=-90, le=90, examples=[None])
    longitude: Number | None = Field(None, ge=-180, le=180, examples=[None])
    building: Label | None = Field(None, examples=[None])
    floor: Label | None = Field(None, examples=["2"])
    time: Number | None = Field(None, gt=-1e11, lt=1e11, description="Seconds since 1970.")
    readings: Readings

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        given = [value is not None for value in (self.x, self.y, self.latitude, self.longitude)]
        if given not in ([True, True, False, False], [False, False, True, True]):
            raise ValueError("give either x and y, or latitude and longitude")
        return self


class NewScans(Question):
    name: Label = ""
    scans: list[PlacedScan] = Field(min_length=1, max_length=MOST_SCANS)


class Holder(Answer):
    name: str
    role: Literal["read", "survey", "admin"]
    site: int | None


class Token(Answer):
    id: int
    name: str
    role: Literal["read", "survey"]
    created: str


class IssuedToken(Token):
    token: str = Field(description="Shown only this once.")


class Plan(Answer):
    """`to_pixels` takes (x, y, 1) in metres to (column, row) of the image."""

    version: int
    building: str
    floor: str
    width: int
    height: int
    to_pixels: list[list[float]]
    etag: str


class Floor(Answer):
    id: int
    building: str
    floor: str
    scans: int
    plan: Plan | None


class Coverage(Answer):
    points: list[list[float]] = Field(description="x, y and the number of scans there.")


class Upload(Answer):
    id: int
    name: str
    sender: str
    scans: int
    created: str


class Receipt(Upload):
    duplicate: bool = Field(description="Whether the site had these scans already, under this id.")


class Receipts(Answer):
    uploads: list[Receipt]
    notes: list[str] = Field(description="What was left out of the files, and why.")


class Job(Answer):
    id: int
    state: Literal["queued", "running", "done", "failed", "cancelled"]
    stage: str
    done: int
    total: int
    error: str | None
    created: str


class Model(Answer):
    id: int
    served: bool
    etag: str
    size: int
    has_report: bool
    created: str
    summary: dict[str, Any] = Field(description="What training measured, such as the held-out `mean_error`.")


class SiteName(Answer):
    id: int
    name: str


class Site(SiteName):
    scans: int
    frame: list[list[float]] | None = Field(
        description="On a site in degrees: latitude and longitude as coefficients of 1, x, y, xx, xy and yy."
    )
    floors: list[Floor]
    model: Model | None
    survey_changed: bool = Field(description="Whether scans came or went since the served model was trained.")
    job: Job | None


class Fix(Answer):
    """Unless `status` is "ok", all else is null. `radius` is the 90% error radius in metres."""

    status: str
    x: float | None
    y: float | None
    floor: str | None
    building: str | None
    radius: float | None
    latitude: float | None
    longitude: float | None
