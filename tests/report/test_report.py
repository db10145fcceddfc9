import base64
import hashlib
import json
import re
import shutil
import zlib
from dataclasses import replace

import numpy as np
import pytest

from tensorloc.evaluation.baselines import weighted_knn
from tensorloc.evaluation.metrics import accuracy
from tensorloc.report import maps, report_html
from tensorloc.report.trial import Trial
from tensorloc.runtime.errors import InputError
from tensorloc.runtime.floors import FloorKey
from tensorloc.runtime.scans import NOT_HEARD, Scans
from tensorloc.survey.survey import Survey


def data_of(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page)[1])


def unpacked(text, kind):
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), kind)


def relabelled(training, floors):
    return replace(
        training,
        model=replace(training.model, floors=floors),
        survey=replace(training.survey, floors=floors),
        held_out=replace(training.held_out, floors=floors),
    )


def test_says_which_basis_its_figures_have(training, later):
    estimated, measured = report_html(training), report_html(training, test=later)
    assert "<b>Estimated</b>" in estimated and "kinder than another day and phone" in estimated
    assert "<b>Measured</b> on 300 test scans" in measured and "<b>Estimated</b>" not in measured
    mean = accuracy(training.model.locate_many(later.scans), later).mean
    assert f"<dt>Mean error</dt><dd>{mean:.1f}\xa0m" in measured
    assert hashlib.sha256(training.model.to_bytes()).hexdigest() in measured


def test_the_peer_is_denied_the_same_folds(training):
    survey, trial = training.survey, Trial.held_out(training)
    for at in (0, len(trial.truth) // 2, -1):
        row = training.held_out_rows[at]
        alone = weighted_knn(survey.take(training.fold != training.fold[row]), survey.scans.take([row]))
        assert trial.peer_fixes.xy[at] == pytest.approx(alone.xy[0])
    assert trial.confusion().sum() == np.count_nonzero(trial.fixes.status == 0)


def test_a_survey_given_as_its_own_test_is_called_out(training, later):
    assert "also in the survey" in report_html(training, test=training.survey)
    assert "also in the survey" not in report_html(training, test=later)


def test_a_walk_cut_by_the_folds_is_called_out(training):
    def timed(seconds):
        scans = replace(training.survey.scans, time=np.arange(len(training.survey)) * seconds)
        return replace(training, survey=replace(training.survey, scans=scans), fold=np.arange(len(scans)) % 5)

    assert "was walked" in report_html(timed(2.0))
    assert "was walked" not in report_html(timed(60.0))


def test_tests_that_cannot_be_placed_or_judged(training, later):
    foreign = Survey.of(Scans.from_dicts([{"stranger": -50}] * 3), np.zeros((3, 2)))
    assert "None of the test scans could be placed" in report_html(training, test=foreign)
    upstairs = replace(later, floors=(FloorKey("", "0"), FloorKey("", "9")))
    assert "<b>150 test scans</b> came from floors" in report_html(training, test=upstairs)


def test_the_maps_are_the_models_own(training):
    data = data_of(report_html(training))
    floor = data["floors"][1]
    xy, aps, dbm = training.model.radio_map(1)
    cells = unpacked(floor["cells"], "<u2").reshape(-1, 2) * floor["cell"] + floor["origin"]
    same = np.linalg.norm(cells[:, None] - xy, axis=2).argmin(axis=1)
    assert cells == pytest.approx(xy[same], abs=1e-3) and len(cells) == len(xy)

    names = [data["radios"][radio][0] for radio in floor["radios"]]
    drawn = unpacked(floor["generated"], "u1").reshape(len(names), -1) + NOT_HEARD
    assert pytest.approx(dbm[same][:, [aps.index(name) for name in names]], abs=0.5) == drawn.T

    points = unpacked(floor["points"], "<f4").reshape(-1, 2) + floor["origin"]
    measured = unpacked(floor["measured"], "u1").reshape(len(names), -1) + NOT_HEARD
    best, survey = measured[0].argmax(), training.survey
    there = survey.take((survey.floor == 1) & (np.abs(survey.xy - points[best]).max(axis=1) < 0.01))
    assert measured[0, best] == pytest.approx(there.scans.dense(names[:1]).max(), abs=8)


def test_a_site_over_the_budget_is_drawn_coarser_and_says_so(training, monkeypatch):
    monkeypatch.setattr(maps, "PLACES", 100)
    monkeypatch.setattr(maps, "SIGNAL_VALUES", 1000)
    floors = data_of(report_html(training))["floors"]
    values = sum(len(unpacked(floor[kind], "u1")) for floor in floors for kind in ("measured", "generated"))
    assert 0 < values <= 1000
    assert all(floor["omitted"] and floor["cell"] > training.model.cell for floor in floors)


def test_users_text_stays_text_and_nothing_is_fetched(training):
    text = "</script><b id=theirs>{{7*7}}"
    odd = relabelled(training, (FloorKey(text, text), FloorKey("b", "=1+1")))
    odd = replace(
        odd,
        model=replace(odd.model, aps=(text, *odd.model.aps[1:])),
        survey=replace(
            odd.survey, notes=(f"Left out /home/me/walks {text}",), files=("/home/me/walks/1.txt",)
        ),
    )
    page = report_html(odd, title=text)
    assert "<b id=theirs" not in page and page.count("</script>") == 2
    assert "/home/me" not in page and "http:" not in page and "https:" not in page


def test_train_and_report_write_the_same_page(site, run):
    extras = ["--test", "test.csv", "--plan", "plan.json"]
    run("train", "survey.csv", "-o", "office.tloc", "--report", "a.html", *extras)
    run("report", "survey.csv", "-o", "b.html", "--title", "office", *extras)
    page = (site / "a.html").read_text("utf-8")
    assert page == (site / "b.html").read_text("utf-8")
    assert hashlib.sha256((site / "office.tloc").read_bytes()).hexdigest() in page
    assert [floor["plan"] is not None for floor in data_of(page)["floors"]] == [False, True]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("report survey.csv -o survey.csv", "overwrite"),
        ("report survey.csv -o test.csv --test test.csv", "overwrite"),
        ("report survey.csv -o plan.png --plan plan.json", "end in .html"),
        ("report survey.csv -o .", "folder"),
        ("train survey.csv -o a.html --report a.html", "share"),
        ("train survey.csv -o a.tloc --test test.csv", "--report"),
    ],
)
def test_mistaken_paths_lose_nothing(site, run, arguments, cause):
    before = {file: file.read_bytes() for file in site.iterdir()}
    with pytest.raises(InputError, match=cause):
        run(*arguments.split())
    assert {file: file.read_bytes() for file in site.iterdir()} == before


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_works_in_a_browser_at_phone_width(site, run, training):
    playwright = pytest.importorskip("playwright.sync_api")
    run("report", "survey.csv", "-o", "report.html", "--plan", "plan.json")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page, faults = browser.new_page(viewport={"width": 360, "height": 700}), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.goto((site / "report.html").as_uri())
        page.wait_for_selector("body[data-drawn]")
        pictures = set()
        for floor in (0, 1):
            page.select_option("#floor", index=floor)
            for layer in ("error", "coverage", "fixes", "signal"):
                page.click(f"[data-layer={layer}]")
                pictures.add(page.evaluate("document.querySelector('#map').toDataURL()"))
        page.select_option("#radio", index=3)
        name = page.input_value("#radio")
        page.hover("#map")
        level, x, y = re.fullmatch(r"\u2212(\d+) dBm at x (.*), y (.*)", page.inner_text("#readout")).groups()
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.click("[data-spot='0']")
        assert page.is_visible(".zoomed")
    xy, aps, dbm = training.model.radio_map(1)
    near = np.linalg.norm(xy - [float(x), float(y)], axis=1) < training.model.cell
    assert -int(level) in dbm[near, aps.index(name)].round()
    assert len(pictures) == 8 and not faults
