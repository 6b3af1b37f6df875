"""The report, in Chromium."""

import json
import os
import shlex
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
DESKTOP, PHONE = {"width": 1280, "height": 900}, {"width": 360, "height": 740}
TOMITA = ["examples/models/tomita3-lstm32.onnx", "--alphabet", "0,1"]
UNDERTRAINED = ["examples/models/tomita3-lstm16-undertrained.onnx", "--alphabet", "0,1"]
HOSTILE = [
    "</script><script>alert(1)</script>",
    '"',
    "=1+1",
    "<img src=x onerror=alert(1)>",
    "{{7*7}}",
    "&lt;",
]


@pytest.fixture(scope="session")
def browser():
    path = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert path, "install Chromium, or set CHROMIUM to its path or Chrome's"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", *OFFLINE])


@pytest.fixture
def report(browser, nerode, tmp_path):
    """Runs a command with --report, and opens the page. No script may fail, and nothing else may load."""
    faults, pages, path = [], [], tmp_path / "report.html"

    def run(*arguments, status=0, viewport=DESKTOP, scripts=True):
        result = nerode(*arguments, "--report", path, status=status)
        page = browser.new_page(viewport=viewport, java_script_enabled=scripts, offline=True)
        for event in ("pageerror", "console", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request))
        page.goto(path.as_uri())
        pages.append(page)
        return page, result

    yield run
    for page in pages:
        page.close()
    assert faults == []


def lit_edges(page):
    return {edge.get_attribute("data-edge") for edge in page.locator("#canvas .edge.on").all()}


def assert_fits_the_screen(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_page_has_the_verdict_and_what_repeats_the_run(report, nerode, tmp_path):
    page, result = report("extract", *TOMITA, "--seed", 41)
    expect(page.locator("h1")).to_have_text(result["headline"])
    expect(page.locator("dt:text-is('Seed') + dd")).to_have_text("41")
    assert len(page.locator("dt:text-is('SHA-256') + dd").inner_text()) == 64
    program, *arguments = shlex.split(page.locator("#command").inner_text())
    assert program == "nerode" and arguments.pop() == "--json" and nerode(*arguments) == result
    assert nerode("show", tmp_path / "report.html")["dfa"] == result["dfa"]


def test_the_sink_is_hidden_until_asked_for_and_traffic_shows(report):
    page, _ = report("extract", *TOMITA)
    expect(page.locator("#canvas .state")).to_have_count(4)
    expect(page.locator("#canvas .halo")).to_have_count(4)
    page.get_by_label("Sink").check()
    expect(page.locator("#canvas .state")).to_have_count(5)
    page.get_by_label("Traffic").uncheck()
    expect(page.locator("#canvas .halo")).to_have_count(0)


def test_a_typed_word_shows_its_path(report):
    page, _ = report("extract", *TOMITA)
    word, verdict = page.get_by_label("Try a word"), page.locator("#verdict")
    expect(verdict).to_have_text("The empty word is unspecified.")
    word.fill("0 11")
    expect(verdict).to_have_text("Accepted: it ends in state 0.")
    assert lit_edges(page) == {"0 0", "0 1", "1 0"}
    word.fill("1010")
    expect(verdict).to_have_text("Rejected: symbol 3, “1”, leads from state 2 to the sink.")
    word.fill("1x")
    expect(verdict).to_have_text("“x” is not in the alphabet.")


def test_a_point_of_the_frontier_shows_its_automaton(report):
    page, result = report("extract", *TOMITA)
    page.get_by_role("radio").nth(1).click()
    with page.expect_download() as download:
        page.locator("#download").click()
    assert json.loads(download.value.path().read_text()) == result["frontier"][1]["dfa"]
    expect(page.locator("#canvas svg")).to_have_accessible_name(
        f"An automaton of {result['frontier'][1]['states']} states"
    )


def test_the_keyboard_is_enough(report):
    page, result = report("extract", *TOMITA)

    def tab_to(selector):
        for _ in range(20):
            page.keyboard.press("Tab")
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
        pytest.fail(f"Tab does not reach {selector}")

    tab_to("#canvas")
    width = page.locator("#canvas svg").bounding_box()["width"]
    page.keyboard.press("+")
    assert page.locator("#canvas svg").bounding_box()["width"] > width
    tab_to("#state")
    page.keyboard.type("1")
    tab_to("#edges button")
    page.keyboard.press("Enter")
    expect(page.locator("#about-state")).to_contain_text("State 2 rejects.")
    expect(page.locator("#edges button").first).to_be_focused()
    tab_to("[type=radio]")
    shown = int(page.locator("#view").input_value())
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#shown")).to_contain_text(f"{result['frontier'][shown - 1]['states']} states")


def test_an_exception_shows_its_path(report):
    page, result = report("extract", *TOMITA, "--max-states", 3)
    page.locator("[data-word]").first.click()
    exception = result["exceptions"][0]
    expect(page.locator("#word")).to_have_value("".join(exception["word"]))
    expect(page.locator("#verdict")).to_contain_text(
        "Rejected" if exception["probability"] > 0.5 else "Accepted"
    )


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE])
def test_a_state_is_found_among_200(report, viewport):
    page, _ = report("compare", "re:.*", "re:[01]*1[01]{7}", status=1, viewport=viewport)
    expect(page.locator("#canvas .state")).to_have_count(256)
    assert_fits_the_screen(page)
    page.locator("#state").fill("199")
    page.locator("#canvas").scroll_into_view_if_needed()
    expect(page.locator("#canvas .selected")).to_be_in_viewport()
    assert page.locator("#canvas .selected").bounding_box()["width"] >= 24
    expect(page.locator("#canvas .edge.near")).to_have_count(4)
    page.get_by_role("button", name="Fit").click()
    expect(page.locator("#canvas svg")).to_be_in_viewport(ratio=0.99)


def test_symbols_stay_text(report):
    one_word = "re:" + " ".join(map(json.dumps, HOSTILE))
    page, _ = report("compare", "re:[^\\s\\S]", one_word, status=1, viewport=PHONE)
    expect(page.locator("h1")).to_contain_text(" ".join(HOSTILE))
    page.locator("[data-word]").click()
    expect(page.locator("#verdict")).to_contain_text("Accepted")
    expect(page.locator("#path span")).to_have_text(HOSTILE)
    expect(page.locator("#canvas .edge text").first).to_have_text(HOSTILE[0])
    page.locator("#state").fill("0")
    expect(page.locator("#edges")).to_contain_text(HOSTILE[0])
    assert page.locator("script").count() == 2 and page.locator("img").count() == 0
    assert_fits_the_screen(page)


def test_the_drawing_shows_without_scripts(report):
    page, _ = report("extract", *TOMITA, scripts=False)
    expect(page.locator("#canvas svg")).to_be_visible()


def test_identify_has_its_frontier_and_its_wrong_words(report):
    page, result = report("identify", "examples/samples/ones-mod-3.txt", "--states", 2, "--frontier")
    expect(page.locator("h1")).to_contain_text("proved closest")
    expect(page.get_by_role("radio")).to_have_count(2)
    expect(page.locator("[data-word]")).to_have_count(result["wrong_words"])
    page.locator("[data-word]").last.click()
    expect(page.locator("#verdict")).to_contain_text(
        "Rejected" if result["exceptions"][-1]["accepted"] else "Accepted"
    )


def test_a_witness_is_traced_on_both_automata(report):
    page, _ = report("compare", "re:0*1*0*1*", "re:0*1*0*", status=1)
    page.get_by_role("button", name="101").click()
    expect(page.locator("#verdict")).to_contain_text("Rejected")
    page.locator("#view").select_option(label="First side, 5 states")
    expect(page.locator("#verdict")).to_contain_text("Accepted")


def test_verify_shows_the_property_and_its_violations(report):
    page, result = report("verify", *TOMITA, "--property", "re:.*0", status=1, viewport=PHONE)
    expect(page.locator(".run b")).to_have_text("nerode verify")
    expect(page.locator("[data-word]")).to_have_text(["".join(w["word"]) for w in result["witnesses"]])
    expect(page.locator("#canvas .state")).to_have_count(2)
    assert_fits_the_screen(page)


def test_two_models_have_a_report(report):
    page, result = report("compare", TOMITA[0], *UNDERTRAINED, status=1)
    expect(page.locator("td.word")).to_have_count(len(result["witnesses"]))
    expect(page.locator("dt:text-is('SHA-256')")).to_have_count(2)
