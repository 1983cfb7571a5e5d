"""The demo, as a browser shows it."""

import csv
import os
import re
import socket
import stat
import subprocess
import sys
import time
from pathlib import Path

import openpyxl
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser
HOSTILE = '</script><script>window.ran = 1</script><img src=x onerror="window.ran = 1"> \x1b[31m soup'
TEMPLATES = "${window.ran = 1} {{#if value}}"
ROWS = [["The soup was good.", "north"], [HOSTILE, "<b>south</b>"], ["", TEMPLATES], *[["bad", "east"]] * 60]
# The stand-in models stop at "hold", which comes after the first step of a run.
HELD_ROWS = [[f"{number:02} good cup of soup " * 5, "north"] for number in range(60)]
HELD_ROWS += [["hold", "south"], ["bad", "east"]]
expect.set_options(timeout=60_000)


def wait_until(condition):
    for _ in range(1800):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("The demo never got there.")


class Server:
    """The demo in a process of its own, with its temporary files under `temporary`."""

    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.temporary = folder / "temporary"
        self.temporary.mkdir()
        self.held = folder / "held"
        self.arrivals = folder / "arrivals"
        arguments = [sys.executable, Path(__file__).with_name("stand_in_demo.py"), str(self.port), folder]
        self.process = subprocess.Popen(arguments, env=os.environ | {"TMPDIR": str(self.temporary)})

    def has_answered(self):
        with socket.socket() as probe:
            return self.process.poll() is not None or probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stored(self, name):
        return [Path(folder, name) for folder, _, names in os.walk(self.temporary) if name in names]


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("demo"))
    with server.process:
        try:
            wait_until(server.has_answered)
            yield server
        finally:
            server.process.terminate()


@pytest.fixture
def demo(page, server):
    page.goto(server.url)
    expect(page.get_by_text("Gives labels, phrase trees")).to_be_visible()
    expect(page.get_by_role("tabpanel")).to_have_count(1)
    yield page
    assert (page.evaluate("window.ran"), page.outside) == (None, [])


@pytest.fixture
def held(server):
    server.arrivals.write_text("")
    server.held.touch()
    yield server.held
    server.held.unlink(missing_ok=True)


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["text", "shop"], *rows])
    return path


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def choose(page, label, option):
    page.get_by_label(label, exact=True).click()
    page.get_by_role("option", name=option, exact=True).click()


def upload(page, path):
    page.get_by_role("tab", name="A file").click()
    if page.locator("#about-file :is(p, table)").count():
        page.get_by_label("Clear", exact=True).click()
        expect(page.locator("#about-file :is(p, table)")).to_have_count(0)
    page.locator("input[type=file]").first.set_input_files(path)


def scored_rows(page):
    with page.expect_download() as download:
        page.locator("a[download='scored.csv']").click()
    with Path(download.value.path()).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_text_is_explained_until_it_or_the_model_changes(demo):
    text, drawing = demo.get_by_label("Text", exact=True), demo.locator("#drawing svg[role=img]")
    demo.get_by_label("Aspects").fill(f"soup, <i>{TEMPLATES}")
    text.fill(HOSTILE)
    button(demo, "Explain").click()
    expect(drawing).to_contain_text("window")
    expect(demo.locator("#drawing li")).to_contain_text("soup:")
    expect(demo.locator("#drawing p")).to_have_text(f"“<i>{TEMPLATES}” is not mentioned in the text.")
    assert demo.locator("#drawing img").count() == 0
    text.fill("good")
    expect(drawing).to_have_count(0)
    demo.set_viewport_size({"width": 390, "height": 800})
    text.press("Enter")
    expect(drawing).to_contain_text("polarity +0.25")
    assert int(drawing.get_attribute("width")) < 390 == demo.evaluate("document.documentElement.scrollWidth")
    choose(demo, "Model", "plain")
    expect(drawing).to_have_count(0)


def test_an_answer_that_comes_after_a_change_is_not_shown(demo, server, held):
    text = demo.get_by_label("Text", exact=True)
    text.fill("hold")
    button(demo, "Explain").click()
    expect(demo.locator("#drawing")).to_contain_text(re.compile("processing|queue"))
    text.fill("good")
    held.unlink()
    expect(demo.locator("#drawing")).not_to_contain_text(re.compile("processing|queue"))
    expect(demo.locator("#drawing svg[role=img]")).to_have_count(0)
    text.fill("hold")
    expect(demo.locator("#drawing svg[role=img]")).to_contain_text("hold")


def test_options_that_a_model_lacks_are_disabled(demo):
    demo.get_by_label("Aspects").fill("soup")
    choose(demo, "Model", "plain")
    expect(demo.get_by_label("Aspects")).to_be_disabled()
    demo.get_by_label("Text", exact=True).fill("good soup")
    button(demo, "Explain").click()
    expect(demo.locator("#drawing svg[role=img]")).to_contain_text("soup")
    choose(demo, "Model", "broken")
    expect(demo.locator("#about-model [role=alert]")).to_have_text("The weights of 'broken' are damaged.")
    choose(demo, "Model", "trees")
    expect(demo.get_by_label("Aspects")).to_be_enabled()
    demo.get_by_role("tab", name="A file").click()
    expect(demo.get_by_text("This model finds no opinions")).to_be_visible()
    expect(demo.get_by_role("checkbox")).to_be_disabled()


def test_a_file_is_scored_and_its_results_go_when_a_choice_changes(demo, server, tmp_path):
    demo.get_by_label("Aspects").fill("soup, parking")
    upload(demo, write_csv(tmp_path / "in.csv", ROWS))
    expect(demo.locator("#about-file td")).to_contain_text(["<b>south</b>", TEMPLATES])
    choose(demo, "Group by", "shop")
    button(demo, "Score").click()
    status = demo.locator("#status")
    expect(status).to_contain_text("Scored in.csv: 63 rows")
    expect(status).to_contain_text("1 row: The text is blank.")
    expect(status.get_by_text("is not mentioned")).to_have_text("“parking” is not mentioned in any row.")
    assert [row["text"] for row in scored_rows(demo)] == [text for text, _ in ROWS]
    choose(demo, "Model", "plain")
    expect(demo.locator("#results a, #status p")).to_have_count(0)
    wait_until(lambda: not server.stored("scored.csv"))


def test_the_sheet_and_the_text_column_are_shown_and_can_be_changed(demo, tmp_path):
    book = openpyxl.Workbook()
    for row in [["id", "review"], [1, "good soup"], [2, "bad soup"], [3, "just soup"], [4, "more soup"]]:
        book.active.append(row)
    june = book.create_sheet("June")
    for row in [["Our survey"], ["id", "liked", "disliked"], [1, "good bread", "bad tea"], [2, "the staff", "the din"]]:
        june.append(row)
    book.save(tmp_path / "My survey (2).xlsx")
    upload(demo, tmp_path / "My survey (2).xlsx")
    about, column = demo.locator("#about-file"), demo.get_by_label("Text column", exact=True)
    expect(about.locator("p")).to_have_text("My survey (2).xlsx: reading the sheet 'Sheet', and not 'June'.")
    expect(column).to_have_value("review")
    choose(demo, "Sheet", "June")
    expect(about).to_contain_text("taken for a title")
    expect(about).to_contain_text("Choose the text column.")
    choose(demo, "Text column", "disliked")
    button(demo, "Score").click()
    assert [(row["disliked"], row["polarity"]) for row in scored_rows(demo)][1:] == [("the din", "0.0")]
    expect(demo.locator("#status")).to_contain_text("with the text in the column 'disliked'")
    choose(demo, "More text columns", "liked")
    demo.keyboard.press("Escape")
    expect(demo.locator("#results a")).to_have_count(0)
    button(demo, "Score").click()
    first = scored_rows(demo)[0]
    assert float(first["disliked_polarity"]) < 0 < float(first["liked_polarity"])


def test_a_refusal_stays_on_the_page_and_names_the_users_file(demo, tmp_path):
    files = {
        "photo.png": (demo.screenshot(), "photo.png: this is a picture."),
        "logo.svg": (b"<svg><text>good</text></svg>", "logo.svg: this is a picture."),
        "torn.csv": (b'text,shop\ngood,a\n"bad,b\n', "torn.csv, line 3: a quote is unmatched"),
    }
    for name, (data, message) in files.items():
        (tmp_path / name).write_bytes(data)
        upload(demo, tmp_path / name)
        expect(demo.locator("#about-file [role=alert]")).to_have_text(re.compile(f"^{message}"))
        expect(button(demo, "Score")).to_be_disabled()
    assert demo.locator(".toast-body").count() == 0


def test_a_file_over_the_limit_is_refused_until_another_is_given(demo, tmp_path):
    with (tmp_path / "<b>year.csv").open("wb") as file:
        file.truncate(100 * 2**20 + 1)
    refusal = demo.locator("#too-large [role=alert]")
    upload(demo, tmp_path / "<b>year.csv")
    expect(refusal).to_be_visible()
    expect(refusal).to_contain_text("<b>year.csv: this is over 100 MB.")
    dropped = demo.evaluate_handle("new DataTransfer()")
    dropped.evaluate("(data) => { data.items.add(new File([new Uint8Array(100 * 2 ** 20 + 1)], 'dropped.csv')) }")
    demo.locator("#upload button").first.dispatch_event("drop", {"dataTransfer": dropped})
    expect(refusal).to_contain_text("dropped.csv: this is over 100 MB.")
    upload(demo, write_csv(tmp_path / "in.csv", ROWS))
    expect(button(demo, "Score")).to_be_enabled()
    expect(refusal).to_be_hidden()
    assert demo.locator(".toast-body").count() == 0


def test_a_run_shows_its_rows_starts_once_and_stops_at_cancel_or_a_change(demo, server, held, tmp_path):
    upload(demo, write_csv(tmp_path / "in.csv", HELD_ROWS))
    button(demo, "Score").dblclick()
    expect(demo.locator("#status")).to_contain_text("Scored 40 of 62 rows")
    expect(demo.locator("#status progress")).to_have_attribute("value", "40")
    expect(button(demo, "Score")).to_be_disabled()
    button(demo, "Cancel").click()
    expect(demo.locator("#status")).to_contain_text("The run was stopped")
    held.unlink()
    wait_until(lambda: not server.stored(".scored.csv.progress"))
    assert (server.arrivals.read_text(), server.stored("scored.csv")) == ("x", [])

    button(demo, "Score").dblclick()
    assert len(scored_rows(demo)) == len(HELD_ROWS)
    assert server.arrivals.read_text() == "xx"

    held.touch()
    button(demo, "Score").click()
    expect(demo.locator("#status")).to_contain_text("Scored 40 of 62 rows")
    expect(demo.locator("#results a")).to_have_count(0)
    choose(demo, "Text column", "shop")
    expect(demo.locator("#status")).to_contain_text("The run was stopped")
    expect(button(demo, "Score")).to_be_enabled()


def test_files_are_private_and_are_removed_when_the_demo_stops(demo, server, tmp_path):
    """This stops the server, so it comes last."""
    upload(demo, write_csv(tmp_path / "private.csv", ROWS))
    button(demo, "Score").click()
    address = demo.locator("a[download='scored.csv']").get_attribute("href")
    assert re.search(r"/[0-9a-f]{32,}/scored.csv$", address)
    (folder,) = server.temporary.glob("sentitrace-demo-*")
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    stored = [*server.stored("private.csv"), *server.stored("scored.csv"), *server.stored("report.html")]
    assert len(stored) >= 3
    assert all(path.is_relative_to(folder) for path in stored)
    server.process.terminate()
    assert server.process.wait(timeout=60) == 0
    assert not folder.exists()
