"""The report and the demo, as a browser shows them."""

import csv
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest
from marked_reviews import opinion, report_on
from playwright.sync_api import expect, sync_playwright
from written_trees import explanation, remark

pytestmark = pytest.mark.browser
HOSTILE = '</script><script>window.ran = 1</script><img src=x onerror="window.ran = 1"> \x1b[31m soup'
ROWS = [["The soup was lovely.", "north"], [HOSTILE, "<b>south</b>"], ["", "north"], *[["dull", "east"]] * 60]
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """A page that may reach only files and loopback. It notes other requests, and its scripts' errors."""
    page = browser.new_page()
    page.errors = []
    page.outside = []
    page.on("pageerror", lambda error: page.errors.append(error))

    def refuse(route):
        page.outside.append(route.request.url)
        route.abort()

    page.route(lambda url: not url.startswith(("file:", "http://127.0.0.1:")), refuse)
    yield page
    page.close()


@pytest.fixture
def reviews(tmp_path):
    with (tmp_path / "in.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["text", "shop"], *ROWS])
    return tmp_path / "in.csv"


@pytest.fixture
def report(page, command, checkpoint, kind, reviews, tmp_path):
    options = ["--group-by", "shop", "--model", checkpoint]
    if kind == "sentibert":
        options += ["--aspect", "soup"]
    command("predict", reviews, "-o", tmp_path / "out.csv", "--report", tmp_path / "report.html", *options)
    page.goto((tmp_path / "report.html").as_uri())
    return page


def test_the_table_searches_filters_and_opens(report):
    rows = report.locator("#rows details")
    expect(rows).to_have_count(50)
    report.click("#more")
    expect(rows).to_have_count(len(ROWS))
    report.select_option("#group", "north")
    expect(rows).to_have_count(2)
    report.fill("#search", "SOUP")
    expect(rows).to_have_count(1)
    rows.locator("summary").click()
    expect(rows.locator("svg")).to_contain_text("lovely")
    report.select_option("#verdict", "no label")
    expect(rows).to_have_count(0)


def test_a_theme_opens_exactly_the_texts_that_it_counts(page, tmp_path):
    results = []
    for word, topic, polarity in [("flimsy", "durability", -0.6), ("solid", "durability", 0.6), ("ugly", "<b>", -0.6)]:
        result = explanation(remark("hinge", word, polarity))
        results.append(replace(result, opinions=[opinion("hinge", word, topic, polarity, result.text)]))
    (tmp_path / "report.html").write_text("".join(report_on(results).render()), encoding="utf-8")
    page.goto((tmp_path / "report.html").as_uri())
    for theme, word in {"durability": "flimsy", "<b>": "ugly"}.items():
        page.locator("#negative-themes").get_by_role("button", name=theme).click()
        expect(page.locator("#rows summary")).to_have_text([re.compile(word)])


def test_hostile_text_stays_text_in_the_report(report):
    report.select_option("#group", "<b>south</b>")
    expect(report.locator("#rows summary")).to_contain_text(HOSTILE.replace("\x1b", "\\x1b"))
    report.click("#rows summary")
    expect(report.locator("#rows svg")).to_contain_text("soup")
    assert (report.evaluate("window.ran"), report.locator("img").count()) == (None, 0)
    assert (report.errors, report.outside) == ([], [])
    assert "\x1b" not in report.content()


def test_the_report_fits_a_phone(report):
    report.set_viewport_size({"width": 360, "height": 700})
    report.locator("#rows summary").nth(1).click()
    expect(report.locator("#rows svg")).to_be_visible()
    assert report.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.fixture(scope="module")
def demo_url(browser, checkpoints, tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    arguments = [sys.executable, "-m", "sentitrace", "demo", "--port", str(port), "--model", checkpoints["sentibert"]]
    environment = os.environ | {"GRADIO_TEMP_DIR": str(tmp_path_factory.mktemp("gradio"))}
    with subprocess.Popen(arguments, env=environment) as server:
        try:
            for _ in range(900):
                with socket.socket() as probe:
                    if server.poll() is not None or probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def test_the_demo_explains_a_text(page, demo_url):
    page.goto(demo_url)
    page.get_by_label("Aspects").fill("soup")
    page.get_by_label("Text", exact=True).fill(HOSTILE)
    page.get_by_role("button", name="Explain").click()
    expect(page.locator("#drawing svg[role=img]")).to_contain_text("window")
    expect(page.locator("#drawing li")).to_contain_text("soup:")
    assert (page.evaluate("window.ran"), page.locator("#drawing img").count(), page.outside) == (None, 0, [])


def test_the_demo_scores_a_file(page, demo_url, reviews):
    page.goto(demo_url)
    page.get_by_role("tab", name="A file").click()
    page.locator("input[type=file]").first.set_input_files(reviews)
    expect(page.locator("a[download='in.csv']")).to_be_visible()
    page.get_by_label("Text column").fill("<i>body</i>")
    page.get_by_role("button", name="Score").click()
    expect(page.locator(".toast-body")).to_contain_text("no column '<i>body</i>'")
    page.get_by_label("Text column").fill("")
    page.get_by_role("button", name="Score").click()
    with page.expect_download(timeout=60_000) as download:
        page.locator("a[download='scored.csv']").click(timeout=60_000)
    with Path(download.value.path()).open(encoding="utf-8-sig", newline="") as file:
        assert [row["text"] for row in csv.DictReader(file)] == [text for text, _ in ROWS]
