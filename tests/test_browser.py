"""The demo, as a browser shows it."""

import csv
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser
HOSTILE = '</script><script>window.ran = 1</script><img src=x onerror="window.ran = 1"> \x1b[31m soup'
ROWS = [["The soup was lovely.", "north"], [HOSTILE, "<b>south</b>"], ["", "north"], *[["dull", "east"]] * 60]
expect.set_options(timeout=60_000)


@pytest.fixture
def reviews(tmp_path):
    with (tmp_path / "in.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["text", "shop"], *ROWS])
    return tmp_path / "in.csv"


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
