"""The pages of --html, in headless Chromium."""

import itertools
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
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

OF_A_RUN = ["cycle-breakdown", "timeline", "srf-occupancy", "roofline", "traffic", "area-and-energy",
            "dc-matrix-before", "dc-matrix-after", "dc-matrix-streamed", "schedule"]
TWO_KEYS = ["--sweep", "srf.size=8KiB,32KiB,128KiB", "--sweep", "clusters.count=4,8"]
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


def overlap(one, other):
    return all(min(one[side + 2], other[side + 2]) - max(one[side], other[side]) > 3 for side in (0, 1))


class Page:
    def __init__(self, browser, path):
        self.browser = browser
        self.resize(1200)
        browser.get(path.as_uri())

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def resize(self, width):
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                     {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False})
        self.browser.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")

    def boxes(self, selector):
        """Left, top, right and bottom, on the screen."""
        return self.run("return [...document.querySelectorAll(arguments[0])].map((each) => {"
                        "const box = each.getBoundingClientRect();"
                        "return [box.left, box.top, box.right, box.bottom]})", selector)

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
    assert page.figures() == ["heat-map", "heat-map-predicted", "limits", "curves", "front"]
    assert {"srf.size", "clusters.count", "24KiB", "\u00d7"} <= set(page.texts("heat-map"))
    page.choose("at args", MARKUP)
    assert len(page.texts("heat-map", "title")) == 6
    assert all(MARKUP in each for each in page.texts("heat-map", "title")) and page.all("main img") == []
    page.choose("Show", "GFLOPS")
    assert "GFLOPS" in page.texts("curves")


def test_a_sweep_without_a_result_has_a_page(show):
    assert "2 infeasible" in show("steps.f95", "--sweep", "srf.size=1,2").text()


def test_a_run_leads_with_its_costliest_loop_and_the_advice(sf95c, show):
    result = sf95c.result("steps.f95")
    page = show("steps.f95", "--simulate")
    assert page.text("h2") == "The costliest loops"
    assert page.all(".loops tr")[1].text.startswith(f"steps.f95:20 {result['loops'][0]['cycles']:,} ")
    assert "--set " + " --set ".join(result["advice"]) in page.text(".verdict")


@pytest.mark.parametrize("width", [640, 500])
@pytest.mark.parametrize("words", [["--simulate"], TWO_KEYS])
def test_a_narrow_page_keeps_its_text_and_scrolls_in_boxes(show, words, width):
    page = show("steps.f95", *words)
    page.resize(width)
    assert page.run("return document.documentElement.scrollWidth") <= width
    assert page.run("return Math.min(...[...document.querySelectorAll('svg text')].map((each) => {"
                    "const {a, b} = each.getScreenCTM();"
                    "return parseFloat(getComputedStyle(each).fontSize) * Math.hypot(a, b)}))") > 9.5
    assert all(right - left > 300 for left, _, right, _ in page.boxes("td.code"))


def test_menus_keep_the_focus(show, browser):
    page = show("steps.f95", "--sweep", "strip-size=64,512")
    page.all("select")[0].send_keys(Keys.DOWN)
    browser.switch_to.active_element.send_keys(Keys.DOWN)
    assert "GFLOPS" in page.texts("curves")


def test_a_bar_tells_its_details_to_keys_and_taps(show, browser):
    page = show("steps.f95", "--simulate", "--direct")
    titles = [each.replace("\n", "; ") for each in page.texts("timeline", "title")]
    page.all("[data-name=timeline] .drawing")[0].send_keys(Keys.RIGHT, Keys.RIGHT, Keys.RIGHT, Keys.LEFT)
    assert page.text("[data-name=timeline] .detail") == titles[1]
    widest = max(page.all("[data-name=timeline] rect:has(title)"), key=lambda each: each.rect["width"])
    webdriver.ActionChains(browser).click(widest).perform()
    assert page.text("[data-name=timeline] .detail") == widest.get_property("textContent").replace("\n", "; ")


def test_means_say_in_the_plot_that_they_are_no_instructions(show):
    def has_means():
        return any(each.endswith("not instructions") for each in page.texts("timeline"))

    page = show("steps.f95", "--simulate", "--direct", "--strip-size", 64, "--param", "count=500")
    page.press("Next close-up")
    assert not has_means()
    page.press("Later")
    assert has_means()


def test_a_figure_names_the_held_key_and_marks_the_best_and_the_knee(show):
    page = show("steps.f95", "--sweep", "srf.size=8KiB:512KiB:x2", "--sweep", "clusters.count=4,8,16",
                "--sweep", "param.count=12,13")
    assert "at param.count=12" in page.texts("curves")
    assert "at param.count=12; the best is framed" in page.texts("heat-map")
    assert {"best", "knee"} <= set(page.texts("curves"))
    (left, top, right, bottom), = page.boxes("[data-name=curves] .knee")
    marks = zip(page.texts("curves", "title"), page.boxes("[data-name=curves] :has(> title)"))
    inside = [title for title, box in marks
              if left < box[0] and top < box[1] and box[2] < right and box[3] < bottom]
    assert any(each.startswith("srf.size=64KiB") for each in inside)


@pytest.mark.parametrize("is_sweep", [False, True])
def test_long_names_are_neither_cut_off_nor_overprinted(show, is_sweep):
    long = "a_name_that_goes_on_for_longer_than_anybody_would_wish"
    names = [f"{long}_{each}.f95" for each in range(3)]
    for name in names:
        Path(name).write_text(re.sub(r"\b([ab])\b", rf"\1_{long[:28]}", Path("steps.f95").read_text()))
    page = show(*(["--sweep", f"program={','.join(names)}", "--sweep", "srf.size=16KiB,64KiB"] if is_sweep
                  else [names[0], "--simulate"]))
    for figure in page.figures():
        (left, top, right, bottom), = page.boxes(f"[data-name={figure}] svg")
        assert all(left <= box[0] + 1 and top <= box[1] + 1 and box[2] - 1 <= right and box[3] - 1 <= bottom
                   for box in page.boxes(f"[data-name={figure}] text") if box[2] > box[0]), figure
        level = page.boxes(f"[data-name={figure}] svg > text:not([transform])")
        assert not [pair for pair in itertools.combinations(level, 2) if overlap(*pair)], figure


def test_the_headers_of_a_schedule_stay_in_view(show):
    page = show("steps.f95", "--simulate")
    page.run("const box = document.querySelector('.schedule .drawing');"
             "box.style.maxHeight = '50px'; box.scrollTop = 1000")
    page.resize(1200)
    assert page.run("return document.querySelector('.schedule .drawing').scrollTop") > 100
    assert page.boxes(".schedule .top")[0][1] == pytest.approx(page.boxes(".schedule .drawing")[0][1], abs=2)


def test_seconds_and_occupancy_have_exact_values(sf95c, show):
    page = show("steps.f95", "--simulate")
    assert any(each.endswith("48,000 bytes\na: 24,000\nb: 24,000") or each.endswith("b: 24,000\na: 24,000")
               for each in page.texts("srf-occupancy", "title"))
    words = ["steps.f95", "--sweep", "clock_mhz=100,200"]
    row = sf95c.rows(*words)[0]
    page = show(*words)
    assert f"{float(row['seconds']):.7g} seconds" in page.texts("curves", "title")[0]
    assert f"{int(row['srf_peak_bytes']):,}" in page.text("table")


def test_no_line_has_more_cycles_than_the_run(sf95c, show, root):
    words = [root / "examples" / "routines" / "swim.f95", "--param", "n=100"]
    page = show(*words, "--simulate")
    counts = page.run("return [...document.querySelectorAll('.source td[style]')]"
                      ".map((each) => each.textContent)")
    cycles = sf95c.result(*words)["cycles"]
    assert cycles / 2 < max(int(each.replace(",", "") or 0) for each in counts) <= cycles


def test_the_front_is_that_of_pareto(sf95c, show):
    page = show("steps.f95", *TWO_KEYS)
    for price, name in (("area", "area.total_mm2"), ("energy", "energy.total_joules")):
        page.choose("Time against", price)
        rows = sf95c.rows("steps.f95", *TWO_KEYS, "--pareto", f"seconds,{name}")
        assert {each.split(";")[0] for each in page.texts("front", ".front title")} == {
            f"srf.size={int(each['srf.size']) // 1024}KiB, clusters.count={each['clusters.count']}"
            for each in rows if each["pareto"] == "true"}


def test_a_suite_has_its_curves_their_mean_and_the_knee(show):
    Path("short.f95").write_text(Path("steps.f95").read_text().replace("n = 6000", "n = 900"))
    page = show("--sweep", "program=steps.f95,short.f95", *TWO_KEYS)
    assert page.figures()[0] == "suite" and "The suite's knee is" in page.text(".verdict")
    assert {"steps.f95", "short.f95", "geometric mean", "knee"} <= set(page.texts("suite"))
    page.choose("Along", "clusters.count")
    assert any(each.startswith("at srf.size=") for each in page.texts("suite"))
