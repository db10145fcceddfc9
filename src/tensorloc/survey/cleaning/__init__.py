"""Leaving out of a survey what would mislead the map."""

from tensorloc.survey.cleaning.absurd import drop_absurd_readings
from tensorloc.survey.cleaning.hotspots import drop_hotspots
from tensorloc.survey.cleaning.misplaced import drop_misplaced_scans
from tensorloc.survey.cleaning.repeats import drop_empty_scans, drop_repeats
from tensorloc.survey.cleaning.resurveys import supersede
from tensorloc.survey.survey import Survey

# A hotspot would pass for absurd readings, and either would vouch for a mistyped place.
STEPS = (drop_repeats, drop_hotspots, drop_absurd_readings, drop_misplaced_scans, supersede, drop_empty_scans)


def clean(survey: Survey) -> Survey:
    """The survey without its faults, with a note for each kind that was found."""
    for step in STEPS:
        if len(survey):
            survey = step(survey)
    return survey
