"""The pages of --html, in headless Chromium."""

import os
import re
import shutil
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

OF_A_RUN = ["cycle-breakdown", "timeline", "srf-occupancy", "roofline", "traffic", "area-and-energy",
            "dc-matrix-before", "dc-matrix-after", "dc-matrix-streamed", "schedule"]
MARKUP = "</script><img src=x onerror=alert(1)><!-- &amp; {data}"


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    for flag in ["--headless", "--window-size=1200,900", "--disable-gpu", "--disable-dev-shm-usage",
                 "--disable-background-networking", "--disable-component-update"]:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # without which Chromium refuses to start as root
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


class Page:
    def __init__(self, browser, path):
        self.browser = browser
        browser.get(path.as_uri())

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def text(self, selector="main"):
        return self.all(selector)[0].get_property("textContent")

    def figures(self):
        return [each.get_attribute("data-name") for each in self.all("figure")]

    def texts(self, figure, tag="text"):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent)",
            f"[data-name={figure}] {tag}")

    def press(self, label):
        self.browser.find_element(By.XPATH, f"//button[.='{label}']").click()

    def choose(self, label, option):
        Select(self.browser.find_element(By.XPATH, f"//label[starts-with(., '{label} ')]/select")) \
            .select_by_visible_text(option)


@pytest.fixture
def show(sf95c, browser, folder):
    """After the test, the page must have raised no error, fetched nothing and drawn no undefined number."""
    def page_of(*words, **more):
        sf95c(*words, "--html", "page.html", **more)
        assert Path("page.html").stat().st_size < 5e6
        return Page(browser, folder / "page.html")

    yield page_of
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert not re.search("NaN|undefined|Infinity", browser.execute_script(
        "return document.querySelector('main').innerHTML"))


def test_a_run_has_every_figure_with_its_numbers(sf95c, show):
    result = sf95c.result("steps.f95")
    page = show("steps.f95", "--simulate")
    assert page.figures() == OF_A_RUN
    assert f"{result['cycles']:,} cycles" in page.text(".lead")
    labels = " ".join(page.texts("cycle-breakdown")) + " "
    assert all(f"%, {each:,} " in labels for each in result["breakdown"].values())
    assert {"cycle", "host", "clusters", "transfers 1"} <= set(page.texts("timeline"))
    assert {"a", "b", "128 KiB"} <= set(page.texts("srf-occupancy"))
    assert "GFLOPS" in page.texts("roofline")
    assert {"SRF array", "DRAM", "2.5%, 6.51 mm²"} <= set(page.texts("area-and-energy"))
    assert any("mul" in each for each in page.texts("schedule"))
    loop = next(row for row in page.all(".source tr") if re.search(r"\b20\s+do i = 1, n", row.text))
    assert re.match(r"[\d,]+", loop.text) and "runs on the clusters" in loop.text


def test_every_figure_saves_as_svg(show, browser, folder):
    page = show("steps.f95", "--simulate")
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(folder)})
    for name, button in zip(OF_A_RUN, page.all("figcaption button"), strict=True):
        button.click()
        for _ in range(600):
            if Path(f"{name}.svg").exists() and Path(f"{name}.svg").stat().st_size:
                break
            time.sleep(0.05)
        saved = ElementTree.parse(f"{name}.svg").iter("{http://www.w3.org/2000/svg}text")
        assert [each.text or "" for each in saved] == page.texts(name)


def test_the_timeline_zooms_with_the_occupancy(show, browser):
    page = show("steps.f95", "--simulate", "--direct")
    whole = page.texts("timeline"), page.texts("srf-occupancy")
    drawing = page.all("[data-name=timeline] svg")[0]
    webdriver.ActionChains(browser).move_to_element(drawing).click_and_hold().move_by_offset(40, 0) \
        .release().perform()
    dragged = page.texts("timeline")
    assert dragged != whole[0] and page.texts("srf-occupancy") != whole[1]
    assert any(each.startswith("load a\nsteps.f95:21") for each in page.texts("timeline", "title"))
    page.press("Later")
    assert page.texts("timeline") != dragged
    page.press("Whole run")
    assert (page.texts("timeline"), page.texts("srf-occupancy")) == whole


def test_a_long_run_of_a_long_source_stays_small(show):
    Path("long.f95").write_text(Path("steps.f95").read_text() + f"! {'<' * 100}\n" * 20000)
    page = show("long.f95", "--simulate", "--direct", "--strip-size", 64, "--param", "count=500")
    assert "lines are left out" in page.text() and "call mix" in page.text()
    page.press("Next close-up")
    assert any(each.startswith("store b\n") for each in page.texts("timeline", "title"))


def test_source_text_stays_text(show):
    name = "<b>a&b.f95"
    Path(name).write_bytes(Path("steps.f95").read_bytes() + f"! {MARKUP} ".encode() + b"caf\xe9\r\n")
    page = show(name, "--simulate")
    assert MARKUP in page.text(".source") and page.text("h1").startswith(name)
    assert page.all("main img, main b") == []


@pytest.mark.parametrize("source", ["end", "print *, 1\nend", "integer :: a(900)\na = 1\nprint *, a\nend"])
def test_a_program_with_little_to_show_has_a_page(show, source):
    Path("little.f95").write_text(source + "\n")
    assert "no roofline" in show("little.f95", "--simulate").text()


def test_a_compiled_program_has_a_page(show, root):
    assert show(root / "examples" / "saxpy.stream", "--simulate").figures() == [*OF_A_RUN[:6], "schedule"]


def test_one_key_gives_curves_coloured_by_limit(sf95c, show):
    words = ["steps.f95", "--sweep", "strip-size=32:4096:x2"]
    rows = sf95c.rows(*words)
    page = show(*words)
    assert page.figures() == ["curves"]
    limits = {each["limit"].replace("srf_", "SRF ") for each in rows}
    assert len(limits) > 1 and limits | {"strip-size", "cycles", "predicted"} <= set(page.texts("curves"))
    assert page.texts("curves", "title") == [
        f"strip-size={each['strip-size']}; {int(each['cycles']):,} cycles, limited by {each['limit']}"
        for each in rows]
    assert "Best: strip-size=" in page.text(".verdict")


def test_two_keys_give_heat_maps_and_a_third_a_choice(show):
    page = show("steps.f95", "--sweep", "srf.size=64,8KiB,24KiB", "--sweep", "clusters.count=4,8", "--sweep",
                f"args=a,{MARKUP}", "--param", "count=2")
    assert page.figures() == ["heat-map", "heat-map-predicted", "limits", "curves"]
    assert {"srf.size", "clusters.count", "24KiB", "\u00d7"} <= set(page.texts("heat-map"))
    page.choose("at args", MARKUP)
    assert len(page.texts("heat-map", "title")) == 6
    assert all(MARKUP in each for each in page.texts("heat-map", "title")) and page.all("main img") == []
    page.choose("Show", "GFLOPS")
    assert "GFLOPS" in page.texts("curves")


def test_a_sweep_without_a_result_has_a_page(show):
    assert "2 infeasible" in show("steps.f95", "--sweep", "srf.size=1,2").text()
