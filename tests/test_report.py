"""The HTML report, in a real browser."""

import os
import shutil
from xml.etree import ElementTree

import networkx as nx
import pytest
from playwright.sync_api import sync_playwright

import cpmine
from tests.helpers import ROOT, itemsets

HOSTILE = '</script><img src=x onerror="document.title=1">&lt;$x'


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium")) and not os.environ.get("CI"):
        pytest.skip("Chromium is not on the path")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


@pytest.fixture
def opened(browser, tmp_path):
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", faults.append)
    page.on("request", lambda each: each.url.startswith(("file:", "data:")) or faults.append(each))

    def open_report(result):
        result.write(tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield open_report
    page.close()
    assert not faults


def column(page, number):
    return page.locator(f"tbody td:nth-child({number})").all_inner_texts()


def test_the_table_sorts_searches_and_turns_pages(opened):
    baskets = [[f"i{n}" for n in range(size)] for size in range(1, 61)]
    page = opened(
        itemsets(None, "size == 1", objects=baskets, show=["support", "log(support - 1)"])
    )
    assert page.inner_text("#state") == "Complete"
    assert "size == 1" in page.inner_text("#query")
    assert column(page, 2) == [str(n) for n in range(60, 10, -1)]
    page.click("text=Next")
    assert page.inner_text("#range") == "51 to 60 of 60"
    for _ in range(2):
        page.click("th >> text=log(support - 1)")
    assert column(page, 2)[:10] == [str(n) for n in range(2, 12)]
    page.fill("#search", "{I5")
    assert column(page, 1) == [f"{{i{n}}}" for n in (*range(58, 49, -1), 5, 59)]


def test_a_report_says_what_it_leaves_out(opened):
    page = opened(cpmine.mine({"find": "itemset"}, [range(17)], limit=120_000))
    assert page.inner_text("#state") == "Partial result"
    assert "only the 100,000 most frequent of 120,000" in page.inner_text("#notice")
    assert page.inner_text("#range") == "1 to 50 of 100,000"


def test_names_stay_text(opened):
    graphs = {time: nx.Graph([(HOSTILE, "b\0")]) for time in (1, 2)}
    query = {
        "find": "vertex_set",
        "per": "time",
        "where": f"contains({HOSTILE!r})",
        "show": "vertices",
    }
    result = cpmine.mine(query, graphs)
    page = opened(result)
    assert page.title() == "4 patterns: vertex_set"
    assert set(column(page, 2)) == {each.text for each in result}
    assert page.locator("img[src=x]").count() == 0
    assert "</script><img" in page.locator("figure svg").text_content()
    assert "<img src=x" not in result._repr_html_()
    assert HOSTILE[:9] in "".join(ElementTree.fromstring(result[0]._repr_svg_()).itertext())


@pytest.mark.parametrize(
    "spec", ["fragments", "directed", "motifs", "communities", "trends", "sequences", "triggers"]
)
def test_each_pattern_has_a_picture(spec, opened):
    result = cpmine.mine(ROOT / "specs" / f"{spec}.yaml")
    widths = opened(result).eval_on_selector_all(
        "tbody img", "all => all.map(each => each.naturalWidth)"
    )
    assert len(widths) == min(50, len(result))
    assert min(widths) > 20
    assert result._repr_html_().count("<td><img") == min(20, len(result))


def test_skylines_and_timelines(opened):
    baskets = [list("abc"), list("ab"), list("a")]
    page = opened(itemsets(None, objects=baskets, keep={"skyline": ["support", "size"]}))
    assert page.inner_text("figcaption") == "The skyline: size against support."
    assert page.locator("figure circle title").all_text_contents() == ["{a}", "{a, b}", "{a, b, c}"]
    groups = cpmine.mine(ROOT / "specs" / "weekly_groups.yaml")
    assert opened(groups).locator("figure circle").count() == sum(each.size for each in groups)
    assert "emergence" in opened(cpmine.mine(ROOT / "specs" / "evolution.yaml")).text_content(
        "figure"
    )
    assert opened(itemsets(None, "size > 9", objects=baskets)).inner_text("#range") == "No pattern"
