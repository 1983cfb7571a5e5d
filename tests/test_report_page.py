"""The report, as a browser shows it."""

import csv
import datetime
import random
import re
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from urllib.parse import parse_qsl

import pytest
from playwright.sync_api import expect
from scipy import stats
from written_model import INFO, EnglishModel, MultilingualModel, WrittenModel, explain, score

import sentitrace
from sentitrace.report import details

pytestmark = pytest.mark.browser
HOSTILE = '</script><script>window.ran = 1</script><img src=x onerror="window.ran = 1"><!-- \x1b[31m wifi awful'
THINGS = {"speaker": "sound", "bass": "sound", "wifi": "connectivity", "price": "price"}
BAD_WORDS = ("awful", "poor")
LISTED = "() => [...document.querySelectorAll('#drawer .row')].map((row) => Number(row.dataset.row))"
# Clicks each count in turn, and notes what it says and what the drawer then lists.
CLICK_EVERY_COUNT = """async () => {
  const changed = () => new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
  const found = [];
  for (const link of document.querySelectorAll("#page .count")) {
    link.click();
    await changed();
    const more = document.querySelector("#drawer .more-rows");
    while (!more.hidden) more.click();
    const rows = [...document.querySelectorAll("#drawer .row")];
    found.push({
      says: link.textContent,
      count: Number(link.dataset.count),
      address: location.hash,
      heading: document.getElementById("drawer-count").textContent,
      rows: rows.map((row) => Number(row.dataset.row)),
      marked: rows.every((row) => row.querySelector(".text mark.expression")),
    });
    document.querySelector("#drawer header button").click();
    await changed();
  }
  return found;
}"""


def shop_reviews():
    """Half a year of three shops. Hull is the worst, for its prices, and the wifi fails from April on."""
    draws = random.Random(0)
    rows = []
    for number in range(120):
        day = datetime.date(2024, 1, 1) + datetime.timedelta(days=number * 1.5)
        shop = ["Leeds", "Hull", "York"][number % 3]
        remarks = [(draws.choice(["speaker", "bass"]), draws.choice(["superb", "superb", "good", "poor"]))]
        if shop == "Hull" and number % 4:
            remarks += [("price", "awful"), ("price", "poor")]
        if day.month >= 4 and number % 2:
            remarks.append(("wifi", "poor"))
        text = " ".join(f"The {thing} is {word}." for thing, word in remarks) + f" Order {number}."
        rows.append({"review": text, "shop": shop, "date": day.isoformat(), "stars": str(draws.randint(1, 5))})
    rows += [rows[1] | {"review": rows[1]["review"].lower()}, rows[1], rows[0] | {"review": ""}]
    rows.append({"review": "It is awful.", "shop": "Tiny", "date": "", "stars": ""})
    return rows


SHOPS = shop_reviews()


def said(row, side):
    """The themes that a row has on one side, read off its words."""
    remarks = re.findall(r"(\w+) is (\w+)", row["review"])
    return {THINGS[thing] for thing, word in remarks if thing in THINGS and (word in BAD_WORDS) == (side == "negative")}


def meets(number, facet, key):
    """The slow, obvious meaning of each criterion that an address can hold."""
    row = SHOPS[number - 1]
    text = row["review"].lower()
    first = [other["review"].lower() for other in SHOPS].index(text) + 1
    match facet:
        case "labelled" | "rated" | "dated":
            return bool(row[{"labelled": "review", "rated": "stars", "dated": "date"}[facet]]) == (key == "yes")
        case "sentiment":
            return explain(text).sentiment == key
        case "criticises" | "praises":
            return key in said(row, "negative" if facet == "criticises" else "positive")
        case "general":
            return (text, key) == ("it is awful.", "negative")
        case "mentions" | "search":
            return key in text.split()
        case "aspect":
            side, term = key.split(" on ")
            return term in text and side == ("negative" if f"{term} is poor" in text else "positive")
        case "by.shop":
            return row["shop"] == key
        case "from":
            return row["date"] >= key
        case "to":
            return "" < row["date"] <= key
        case "repeat":
            return (first < number) == (key == "yes")
        case "same":
            return first == int(key)
        case "warning":
            return not text
    raise AssertionError(facet)


def rows_meeting(*criteria):
    numbers = range(1, len(SHOPS) + 1)
    return [number for number in numbers if all(meets(number, facet, key) for facet, key in criteria)]


@pytest.fixture(scope="module")
def shops_address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shops")
    score(folder, SHOPS, aspects=["bass", "lid"])
    return (folder / "report.html").as_uri()


@pytest.fixture
def shops(page, shops_address):
    page.goto(shops_address)
    yield page
    assert (page.errors, page.outside) == ([], [])


@pytest.fixture
def show(page, tmp_path):
    """Opens the report on some rows, each a dict or just a text."""

    def run(rows, address="", **options):
        score(tmp_path, [{"text": row} if isinstance(row, str) else row for row in rows], **options)
        page.goto(f"{(tmp_path / 'report.html').as_uri()}#?{address}")
        return page

    yield run
    assert (page.errors, page.outside) == ([], [])


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    with Path(download.value.path()).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("filters", ["", "repeat=no&by.shop=Hull&search=bass&from=2024-02-10"])
def test_every_count_opens_exactly_its_rows(page, shops_address, filters):
    page.goto(f"{shops_address}#?{filters}")
    clicked = page.evaluate(CLICK_EVERY_COUNT)
    assert len(clicked) > 40
    for count in clicked:
        pairs = parse_qsl(count["address"].removeprefix("#?"))
        criteria = [(name.removeprefix("open."), key) for name, key in pairs if name.startswith("open.")]
        rows = rows_meeting(*criteria)
        assert sorted(count["rows"]) == rows, count
        assert count["count"] == len(rows) == int(count["heading"].split()[0])
        if number := re.search(r"(?<![\d.★] )(?<![\d.])\d+(?![\d.%])", count["says"]):
            assert int(number[0]) == len(rows), count
        if "★" in count["says"]:
            mean = sum(int(SHOPS[number - 1]["stars"]) for number in rows) / len(rows)
            assert float(count["says"].split()[1]) == pytest.approx(mean, abs=0.0501)
        if {"criticises", "praises"} & dict(criteria).keys():
            assert count["marked"], count
        if not {"same", "repeat"} & {facet for facet, key in criteria if key != "no"}:
            assert set(parse_qsl(filters)) <= set(criteria)
    assert page.errors == []


def test_the_first_screen_says_how_people_feel_and_what_they_complain_of(shops):
    shops.set_viewport_size({"width": 1280, "height": 720})
    texts = len(rows_meeting(("labelled", "yes")))
    sizes = {theme: len(rows_meeting(("criticises", theme))) for theme in set(THINGS.values())}
    ranked = sorted(sizes, key=lambda theme: (-sizes[theme], theme))
    positive = len(rows_meeting(("sentiment", "positive")))
    expect(shops.locator(".headline")).to_contain_text(f"{positive / texts:.0%} of {texts} texts are positive,")
    expect(shops.locator("#complaints h3")).to_have_text([theme.capitalize() for theme in ranked])
    first = shops.locator("#complaints li").first
    expect(first.locator(".figures")).to_contain_text(f"{sizes[ranked[0]]} {sizes[ranked[0]] / texts:.0%}")
    expect(shops.locator("#complaints q").last).to_be_in_viewport()
    expect(shops.locator("#praises q")).to_be_in_viewport()
    expect(shops.locator("header").first).to_contain_text(re.compile(r"reviews\.csv.*written-model", re.DOTALL))
    expect(shops.locator("#aspects")).to_contain_text("LidNo text mentions it.")


def test_a_quotation_is_a_whole_sentence_that_its_row_bears_out_and_that_is_typical(show):
    rows = [
        ("My old speaker from the other firm was awful. This is superb, superb.", 5),
        ("The speaker on this model is really awful.", 5),
        ("The bass on this model is really very awful.", 1),
        ("Is the speaker on this model meant to be awful?", 1),
        ("Bought in May. The speaker in the &#34;new&#34; one is awful. Sent it back.", 1),
    ]
    page = show([{"text": text, "rating": rating} for text, rating in rows])
    expect(page.locator("#complaints q")).to_have_text('The speaker in the "new" one is awful.')
    page.locator("#complaints .source").click()
    assert page.evaluate(LISTED) == [5]


def test_groups_say_which_is_worst_and_why_and_a_tiny_one_is_unsure(shops):
    names = shops.locator("#groups tbody th a")
    expect(shops.locator("#groups .finding")).to_have_text(re.compile("Hull stands out.*main complaint is price"))
    expect(names.first).to_have_text("Hull")
    tiny = shops.locator("#groups tr", has_text="Tiny")
    expect(tiny.get_by_role("img")).to_have_accessible_name("The 95% interval is 21% to 100%")
    expect(tiny.locator(".tag")).to_have_count(0)
    shops.click("#sort-share")
    expect(names.first).to_have_text("Tiny")
    shops.click("#sort-name")
    expect(names).to_have_text(["Hull", "Leeds", "Tiny", "York"])
    shops.click("#sort-name")
    expect(names).to_have_text(["York", "Tiny", "Leeds", "Hull"])


def test_the_group_that_looks_worst_is_worse_than_the_rest_and_tied_complaints_are_all_named(show):
    large = [{"text": f"wifi {'poor' if number < 20 else 'good'}", "shop": "Large"} for number in range(100)]
    small = [{"text": text, "shop": "Small"} for text in ["The wifi is poor. The price is poor.", "good", "good"]]
    expect(show([*large, *small]).locator("#groups .finding")).to_have_text(
        "Small looks worst, with 33% negative, but that could be chance. "
        "Its main complaints are connectivity and price."
    )


def test_the_page_can_be_filtered_to_any_list(shops):
    addresses = shops.locator("#page .count").evaluate_all("(links) => links.map((link) => link.hash)")
    kinds = {tuple(dict(parse_qsl(address.removeprefix("#?")))): address for address in addresses}
    assert len(kinds) > 10
    for address in kinds.values():
        shops.evaluate("(address) => { location.hash = address }", address.replace("open.", ""))
        size = len(rows_meeting(("labelled", "yes"), *parse_qsl(address.replace("open.", "").removeprefix("#?"))))
        expect(shops.locator("#status")).to_contain_text(f"The page counts {size} text")


def test_a_page_that_is_filtered_to_themes_quotes_each_for_itself(shops):
    for theme in ["Price", "Sound"]:
        shops.locator("#complaints h3").get_by_role("link", name=theme).click()
        shops.get_by_role("button", name="Filter the page to these").click()
    size = len(rows_meeting(("criticises", "price"), ("criticises", "sound")))
    price = shops.locator("#complaints li", has_text="Price")
    expect(price.locator(".figures")).to_contain_text(f"{size} 100%")
    expect(price.locator("q")).to_contain_text("The price is")


def test_the_headline_of_neutral_texts_says_so(show):
    expect(show(["It came.", "It went."]).locator(".headline")).to_have_text("100% of 2 texts are neutral.")


def test_an_open_list_can_be_printed(shops):
    shops.evaluate("() => { window.print = () => { window.printed = true } }")
    shops.locator("#complaints h3 a").first.click()
    shops.locator("#drawer").get_by_role("button", name="Print").click()
    assert shops.evaluate("window.printed")


def test_the_themes_follow_the_group_and_the_period(shops):
    complaints = shops.locator("#complaints h3")
    shops.locator("#groups").get_by_role("link", name="York", exact=True).click()
    expect(complaints).to_have_count(2)
    shops.get_by_label("To", exact=True).fill("2024-03-31")
    expect(complaints).to_have_text(["Sound"])


def test_only_what_changed_beyond_chance_is_listed(shops):
    expect(shops.locator("#trend h2")).to_have_text("Negative texts by month")
    change = shops.locator("#changes tbody tr")
    expect(change).to_have_text([re.compile(r"Complaints about connectivity ▲ roseApr 20240%")])
    change.get_by_role("link").first.click()
    expect(shops.locator("#trend h2")).to_have_text("Complaints about connectivity by month")
    shops.get_by_label("To", exact=True).fill("2024-03-31")
    expect(shops.locator("#changes")).to_contain_text("Nothing rose or fell")


@pytest.mark.parametrize(
    ("last", "step", "bars"),
    [("2023-01-09", "day", 8), ("2023-03-01", "week", 9), ("2023-12-31", "month", 12), ("2026-04-01", "quarter", 14)],
)
def test_the_charts_step_suits_the_span(show, last, step, bars):
    page = show([{"text": "good", "day": "2023-01-02"}, {"text": "poor", "day": last}])
    expect(page.locator("#trend h2")).to_have_text(f"Negative texts by {step}")
    expect(page.locator("#trend li")).to_have_count(bars)


def test_the_statistics_agree_with_scipy(page):
    page.add_script_tag(content=files("sentitrace.report").joinpath("assets", "statistics.js").read_text("utf-8"))
    for part_count, part, count, total in [(0, 5, 9, 40), (7, 8, 9, 40), (3, 10, 6, 20), (1100, 20_000, 2500, 50_000)]:
        tails = stats.hypergeom(total, count, part)
        expected = min(1, 2 * min(tails.cdf(part_count), tails.sf(part_count - 1)))
        assert page.evaluate(f"fisherTest({part_count}, {part}, {count}, {total})") == pytest.approx(expected)
        interval = stats.binomtest(part_count, part).proportion_ci(method="wilson")
        assert page.evaluate(f"wilsonInterval({part_count}, {part})") == pytest.approx(list(interval), abs=1e-6)
    assert page.evaluate("beyondChance([0.04, 0.012, 0.03, 0.016].map((p) => ({ p })))") == [{"p": 0.012}, {"p": 0.016}]


def test_themes_that_do_not_change_seldom_seem_to(page):
    page.add_script_tag(content=files("sentitrace.report").joinpath("assets", "statistics.js").read_text("utf-8"))
    # 200 files, each with 20 steady themes over 12 months.
    counts = stats.binom.rvs(100, 0.1, size=(200, 20, 12), random_state=0).tolist()
    alarms = """(files) => files.filter((themes) => {
      return beyondChance(themes.map((counts) => likeliestChange(counts, counts.map(() => 100)))).length > 0;
    }).length"""
    assert page.evaluate(alarms, counts) <= 10


def test_repeats_are_pointed_out_and_can_be_counted_once(shops):
    expect(shops.locator(".caveats")).to_contain_text("2 rows repeat an earlier text")
    expect(shops.locator("#total")).to_have_text("123 texts")
    shops.get_by_label("Count each text once").check()
    expect(shops.locator("#total")).to_have_text("121 texts")


def test_a_row_shows_its_facts_and_the_opinion_that_put_it_there(show):
    row = {
        "text": "👍 The speaker is superb &amp; the wifi is poor.",
        "rating": 4,
        "date": "2024-03-01",
        "shop": "Hull",
    }
    page = show([row], "open.criticises=connectivity", group_by=["shop"])
    expect(page.locator("#drawer .facts > span")).to_have_text(
        ["Positive overall", "Row 1", "★ 4", "1 Mar 2024", "Hull"]
    )
    expect(page.locator("#drawer .text")).to_have_text("👍 The speaker is superb & the wifi is poor.")
    page = show([row, row], "open.criticises=connectivity&again")
    page.reload()
    expect(page.locator("#drawer .row").first.locator("mark")).to_have_text(["wifi", "poor"])


def test_a_review_opens_into_effects_and_one_sentences_tree(show):
    page = show(["The wifi is poor. It is superb.", "Another."])
    page.get_by_role("button", name="Why? Row 1").click()
    expect(page.locator(".opinions li")).to_have_text(["negative Connectivity wifi: poor", "positive Overall superb"])
    expect(page.locator(".word small")).to_have_text(["−0.40", "+0.80"])
    expect(page.locator(".grid")).to_have_count(0)
    page.get_by_role("button", name="Tree").last.click()
    expect(page.locator(".grid b")).to_have_text(["It", "is", "superb", "."])
    expect(page.locator(".grid span")).to_have_count(7)
    expect(page.locator(".grid span[title='superb.']")).to_have_text("+0.8")


def test_sampling_is_said_and_changes_no_count(show, monkeypatch):
    monkeypatch.setattr(details, "MAX_DETAILED_CHARACTERS", 500)
    page = show([f"The wifi is poor {number}" for number in range(100, 400)])
    expect(page.locator("#notes")).to_contain_text("kept for a random sample of 25 texts")
    page.locator("#complaints h3 a").click()
    page.locator("#drawer .more-rows").click()
    page.locator("#drawer .more-rows").click()
    assert sorted(page.evaluate(LISTED)) == list(range(1, 301))
    page.locator("#drawer .facts button").evaluate_all("(buttons) => buttons.forEach((button) => button.click())")
    expect(page.locator("#drawer .opinions")).to_have_count(300)
    expect(page.locator("#drawer .sentences")).to_have_count(25)


def test_the_view_is_in_the_address_and_back_works(shops):
    shops.get_by_label("shop", exact=True).select_option("Hull")
    shops.locator("#complaints h3 a").first.click()
    expect(shops.locator("#drawer-title")).to_have_text("shop: Hull · Criticising price")
    listed = shops.evaluate(LISTED)
    shops.reload()
    assert shops.evaluate(LISTED) == listed
    shops.go_back()
    expect(shops.locator("#drawer")).to_be_hidden()
    expect(shops.locator("#total")).to_have_text("42 texts")
    shops.go_back()
    expect(shops.locator("#total")).to_have_text("123 texts")
    expect(shops.get_by_label("shop", exact=True)).to_have_value("")


def test_a_mangled_address_still_shows_a_page(shops, shops_address):
    shops.goto(f"{shops_address}#?sort=--x&themes=x&chart=y&compare=z&by.town=a&open.x=1&search=(%5B%22&from=soon")
    expect(shops.locator(".headline")).to_have_text("No text matches.")
    shops.get_by_role("link", name="Clear all").click()
    expect(shops.locator("#groups tbody tr")).to_have_count(4)


def test_the_view_downloads_as_csv_in_which_a_formula_stays_text(show):
    rows = [('=1+1, "wifi" poor\nnaïve', "a"), ("price good", "a"), ("wifi poor", "b")]
    page = show([{"text": text, "row": shop} for text, shop in rows], "by.row=a", group_by=["row"])
    first, second = downloaded(page, page.locator("#download"))
    ours = {"sentiment": "negative", "polarity": "-0.4", "praised": "", "criticised": "connectivity"}
    assert first == {"sentitrace_row": "1", "text": f"'{rows[0][0]}", "row": "a", **ours}
    page.locator("#praises h3 a").click()
    assert downloaded(page, page.locator("#drawer").get_by_role("button", name="Download CSV")) == [second]


def test_several_text_columns_are_counted_filtered_and_downloaded(show):
    rows = [{"pros": "@A1+1 speaker good", "cons": "wifi poor"}] * 2 + [{"pros": "@cook good", "cons": "-e1 poor"}]
    page = show(rows, text_column=["pros", "cons"])
    expect(page.locator("#source")).to_contain_text("The columns “pros” and “cons”")
    expect(page.locator("#total")).to_have_text("6 texts")
    expect(page.locator("#page").get_by_text("2 cells have this text")).to_have_count(4)
    saved = [(row["row"], row["text column"], row["text"]) for row in downloaded(page, page.locator("#download"))]
    assert saved[3:] == [("2", "cons", "wifi poor"), ("3", "pros", "@cook good"), ("3", "cons", "'-e1 poor")]
    assert saved[0][2] == "'@A1+1 speaker good"
    page.get_by_label("text column", exact=True).select_option(label="cons")
    expect(page.locator("#total")).to_have_text("3 texts")


def test_search_matches_whole_words_across_apostrophes_accents_and_hyphens(show):
    texts = [
        "I can’t hear",
        "I can't",
        "It can",
        "A scan",
        "The café",
        "CAFE\u0301 time",
        "Alexa's app",
        "電池が悪い",
        "C++",
        "Wi-Fi 1-5",
        "wifi 15",
        "スーパーは近いiPhoneー",
        "อาหารอร่อยมาก",
        "والخدمة مُمتازة",
        "배송이 빨라요",
        "कमरा अच्छा है",
        "किस कमरे",
    ]
    page = show(texts)
    found = {"can't": [1, 2], "can’t": [1, 2], "can": [3], "cafe": [5, 6], "Café": [5, 6], "alexa": [7], "ap": []}
    found |= {"wifi": [10, 11], "wi-fi": [10, 11], "1-5": [10], "15": [11]}
    found |= {"hear i": [1], '"hear i"': [], "電池": [8], "c++": [9]}
    found |= {"スーパー": [12], "iphone": [12], "อร่อย": [13], "خدمة": [14], "ممتازة": [14], "배송": [15]}
    found |= {"कमरा": [16], "कमर": [], "कि": [], "स": []}
    for query, rows in found.items():
        page.fill("#search", query)
        page.press("#search", "Enter")
        assert page.locator("#texts .row").evaluate_all("(rows) => rows.map((row) => +row.dataset.row)") == rows, query
        expect(page.locator("mark.hit")).to_have_count(len(rows) * (2 if query == "hear i" else 1))
    page.fill("#search", "อร่อย")
    expect(page.locator("mark.hit")).to_have_text("อร่อย")


GERMAN = "Das wifi in diesem Zimmer ist wirklich poor und sehr langsam."
ARABIC = "الخدمة سيئة جدا في هذا الفندق wifi awful."
MIXED = ["The speaker is superb.", "The price is poor, I think.", "", GERMAN, GERMAN, ARABIC]


def test_an_english_model_counts_other_languages_apart(show):
    page = show(MIXED, model=EnglishModel())
    expect(page.locator("#total")).to_have_text("2 texts")
    expect(page.locator("#complaints h3")).to_have_text(["Price"])
    expect(page.locator(".caveats")).to_have_text("Not counted: 1 row without a label.")
    expect(page.locator("#unread")).to_contain_text("3 rows not in English (2 in German and 1 in Arabic)")
    expect(page.locator("#unread")).to_contain_text("sentibert-multilingual")
    page.locator("#unread a").nth(1).click()
    expect(page.locator("#drawer .tag")).to_have_text(["Not counted: German"] * 2)
    assert page.evaluate(LISTED) == [4, 5]


def test_a_multilingual_model_compares_languages_and_keeps_its_remark_small(show):
    page = show(MIXED, model=MultilingualModel())
    expect(page.locator("#groups tbody th")).to_have_text(["German", "Arabic", "English"])
    expect(page.locator("#complaints h3")).to_have_text(["Connectivity", "Price"])
    expect(page.locator(".notice")).to_have_count(0)
    expect(page.get_by_text("Trees were learned")).to_have_count(1)


def test_right_to_left_text_runs_from_the_right_and_its_numbers_do_not(show):
    page = show([{"text": ARABIC, "shop": "دبي 2"}], "open.row=1", group_by=["shop"])
    page.locator("#drawer").get_by_text("Tree", exact=True).click()
    for part in (".text", ".sentences p", ".grid div"):
        expect(page.locator(f"#drawer {part}").first).to_have_css("direction", "rtl")
    for number in (".word small", ".grid i"):
        expect(page.locator(f"#drawer {number}").first).to_have_css("direction", "ltr")
    expect(page.locator("#groups tbody th a")).to_have_text("\u2068دبي 2\u2069")


def test_a_long_text_without_spaces_is_cut_around_what_was_searched_for(show):
    page = show(["这个房间很好!" * 200 + "电池坏了!" + "这个房间很好!" * 200, "电池"], "search=电池")
    expect(page.locator("mark.hit")).to_have_text(["电池"] * 2)
    assert len(page.locator("#texts .text").first.inner_text()) < 700


def test_the_keyboard_never_loses_its_place(shops):
    shops.focus("#search")
    shops.keyboard.type("wifi")
    expect(shops.locator("#chips")).to_contain_text("wifi")
    expect(shops.locator("#search")).to_be_focused()
    for control, key in [(".chip", "Enter"), ("#sort-texts", "Enter"), ("#once", "Space"), ("#chart", "ArrowDown")]:
        address = shops.url
        shops.press(control, key)
        expect(shops).not_to_have_url(address)
        expect(shops.locator("#search" if control == ".chip" else control)).to_be_focused()
    theme = shops.locator("#complaints h3 a").first
    theme.press("Enter")
    expect(shops.locator("#drawer-title")).to_be_focused()
    shops.keyboard.press("Escape")
    expect(theme).to_be_focused()
    assert "open." not in shops.url
    york = shops.locator("#groups").get_by_role("link", name="York", exact=True)
    york.press("Enter")
    expect(shops.locator("#groups tbody tr")).to_have_count(1)
    expect(york).to_be_focused()


def test_hostile_text_stays_text(show):
    rows = [{"text": HOSTILE, "<i>shop": "<b>south</b>"}, {"text": "good", "<i>shop": ""}]
    page = show(rows, group_by=["<i>shop"], aspects=["<img src=x>"], model_name="<u>model")
    page.get_by_label("<i>shop").select_option("<b>south</b>")
    expect(page.locator("#complaints q")).to_contain_text("\\x1b[31m wifi awful")
    expect(page.locator("#texts .text")).to_have_text(HOSTILE.replace("\x1b", "\\x1b"))
    page.get_by_role("button", name="Tree").first.click()
    assert (page.evaluate("window.ran"), page.locator("img, u").count()) == (None, 0)
    assert "\x1b" not in page.content()
    page.get_by_label("<i>shop").select_option("(blank)")
    expect(page.locator("#texts .text")).to_have_text("good")


def test_the_page_fits_a_phone_follows_dark_mode_and_prints_light(shops):
    background = "getComputedStyle(document.body).backgroundColor"
    shops.set_viewport_size({"width": 390, "height": 700})
    shops.emulate_media(color_scheme="dark")
    shops.get_by_role("button", name="Why? Row 2").click()
    shops.get_by_role("button", name="Tree").first.click()
    assert shops.evaluate("document.documentElement.scrollWidth") <= 390
    assert max(map(int, re.findall(r"\d+", shops.evaluate(background)))) < 50

    shops.get_by_label("shop", exact=True).select_option("Hull")
    shops.emulate_media(media="print")
    assert shops.evaluate(background) == "rgb(255, 255, 255)"
    expect(shops.locator(":is(button, select, input):visible")).to_have_count(0)
    expect(shops.locator(".chip")).to_be_visible()


class UnorderedModel(WrittenModel):
    info = replace(INFO, labels=("billing", "<b>faults"), label_values=None, has_opinions=False)

    def __call__(self, passages, terms, brief):
        texts = [passage.text for passage in passages]
        labels = [self.info.labels["wifi" in text] for text in texts]
        changes = {"sentiment": None, "polarity": None, "opinions": []}
        return [replace(explain(text), label=label, **changes) for text, label in zip(texts, labels, strict=True)]


def test_classes_without_an_order_are_counted_by_name(show):
    page = show(SHOPS[:120], model=UnorderedModel())
    expect(page.locator(".legend li")).to_contain_text(["Billing 90", "<b>faults 30"])
    expect(page.locator("#themes")).to_contain_text("gave no opinions")
    expect(page.locator("#changes tbody")).to_contain_text("<b>faults texts ▲ rose")


def test_a_released_tracenet_file_shows_its_words_and_says_what_it_lacks(page, command, tmp_path):
    command("report", Path(__file__).parent / "results" / "v1" / "tracenet.parquet", "-o", tmp_path / "a.html")
    page.goto((tmp_path / "a.html").as_uri())
    expect(page.locator("#themes")).to_contain_text("earlier release")
    page.get_by_role("button", name="Why? Row 3").click()
    expect(page.locator(".sentences li")).to_have_count(2)
    assert page.errors == []


def test_a_models_own_results_show_a_tree_or_layers(show, checkpoint, kind):
    page = show(["The soup was good. It is dull."], model=sentitrace.load(checkpoint, device="cpu")._explainer())
    page.get_by_role("button", name="Tree" if kind == "sentibert" else "Layers").last.click()
    expect(page.locator(".grid b")).to_have_text(["It", "is", "dull", "."])
    expect(page.locator(".grid span")).to_have_count(7 if kind == "sentibert" else 12)
