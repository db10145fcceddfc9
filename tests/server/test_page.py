"""The page, in Chromium."""

import json
import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import tensorloc

MARKUP = "<img src=x onerror=alert(1)>"

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        quiet = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
def page(browser, server):
    """Signed in. It must run without an error, and ask no other address for anything."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    own = (server.url, "blob:", "data:")
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    page.on("dialog", lambda dialog: dialog.accept() if dialog.type == "confirm" else faults.append(dialog))
    page.goto(server.url)
    page.get_by_label("Admin token").fill(server.token)
    press(page, "Sign in")
    expect(page.get_by_label("New site")).to_be_visible()
    yield page
    page.close()
    assert faults == []


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def choose_files(page, **contents):
    files = [{"name": name, "mimeType": "", "buffer": content} for name, content in contents.items()]
    page.locator(".drop input").set_input_files(files)


def test_from_a_new_site_to_a_downloaded_model(page, survey, survey_file, plan_image, later):
    lower, upper = (key.floor for key in survey.floors)
    page.get_by_label("New site").fill(MARKUP)
    press(page, "Create")
    expect(page.locator("#site h1")).to_have_text(MARKUP)

    placement = json.dumps({"floor": upper, "metres_per_pixel": 0.1, "origin": [20, 220]}).encode()
    choose_files(page, **{"survey.csv": survey_file, "up.png": plan_image, "up.json": placement})
    expect(page.locator("#receipt")).to_contain_text(f"Added {len(survey)} scans")
    expect(page.get_by_role("tab", selected=True)).to_have_text(f"Floor {upper}")
    expect(page.locator("#floors image")).to_be_visible()
    points = (survey.point().max() + 1) // 2
    expect(page.locator("#legend")).to_contain_text(f"{points} points")
    expect(page.locator("#legend")).not_to_contain_text("off the plan")
    assert page.locator("#floors path.some").get_attribute("d").count("M") == points

    press(page, "Train")
    expect(page.locator("#job progress")).to_be_visible()
    expect(page.locator("#figures")).to_contain_text("mean error", timeout=180_000)
    press(page, "Report")
    report = page.frame_locator("#report iframe")
    expect(report.locator("h1")).to_have_text(MARKUP)
    assert report.locator("body").evaluate("() => origin") == "null"
    press(page, "Close")

    with page.expect_download() as download:
        press(page, "Download model")
    assert download.value.suggested_filename == "img-src-x-onerror-alert-1.tloc"
    fix = tensorloc.load(download.value.path()).locate(later.scans[0])
    assert fix.floor == lower and abs(complex(fix.x, fix.y) - complex(*later.xy[0])) < 10

    page.get_by_label("An AP and its dBm").fill(
        "\n".join(f"{ap}, {dbm}" for ap, dbm in later.scans[0].items())
    )
    press(page, "Locate")
    expect(page.locator("#fix")).to_contain_text(f"Floor {lower} · x ")
    shown = page.locator("#fix strong").inner_text().split()
    assert (float(shown[-5]), float(shown[-2])) == pytest.approx((fix.x, fix.y), abs=0.06)
    expect(page.locator("#floors .radius")).to_be_visible()

    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 360
    press(page, "Remove")
    expect(page.locator("#model-facts")).to_contain_text("The survey has changed")


def test_mending_an_upload_placing_a_plan_and_making_a_token(page, server, site, plan_image):
    page.goto(f"{server.url}/#{site.id}")
    expect(page.locator("#site h1")).to_be_visible()
    choose_files(page, **{f"{MARKUP}.csv": b"x,y,ap1\n0,0,50\n40,20,60\n"})
    expect(page.locator("#survey [role=alert]")).to_contain_text("--rss unsigned")
    page.get_by_label("Readings (rss)").select_option("unsigned")
    page.locator("#survey").get_by_label("Floor", exact=True).fill(MARKUP)
    press(page, "Try those files again")
    expect(page.locator("#survey li")).to_contain_text(f"{MARKUP}.csv")
    expect(page.get_by_role("tab")).to_have_text(f"Floor {MARKUP}")

    choose_files(page, **{"plan.png": plan_image})
    page.get_by_label("Placed by").select_option("points")
    picture = page.locator("#placing image").bounding_box()
    for label, column, row, x, y in (("A", 20, 220, 0, 0), ("B", 420, 20, 40, 20)):
        page.mouse.click(
            picture["x"] + picture["width"] * column / 440, picture["y"] + picture["height"] * row / 240
        )
        page.get_by_label(f"{label}: x").fill(str(x))
        page.get_by_label(f"{label}: y").fill(str(y))
    press(page, "Save plan")
    expect(page.locator("#floors image")).to_be_visible()
    across, down = site.get()["floors"][0]["plan"]["to_pixels"]
    assert [*across, *down] == pytest.approx([10, 0, 20, 0, -10, 220], rel=0.05, abs=0.1)

    page.get_by_label("Phone", exact=True).fill(MARKUP)
    press(page, "Make token")
    phone = server.client(page.locator("#new-token code").inner_text())
    assert phone.get("me").json() == {"name": MARKUP, "role": "read", "site": site.id}
    press(page, "Revoke")
    expect(page.locator("#phones li")).to_have_count(0)
    assert phone.get("me").status_code == 401


def test_the_api_documentation_needs_no_outside_address(page, server):
    page.goto(f"{server.url}/docs")
    expect(page.get_by_role("button", name="Authorize", exact=True)).to_be_visible()
