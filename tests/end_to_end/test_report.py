"""report.html, read as a browser would parse it."""

import json
import math
import re
import shlex
from html.parser import HTMLParser

import pytest
from test_calibration import Case

VOID = {"meta"}
TAGS = VOID | {
    *("html", "head", "title", "style", "body", "header", "main", "nav", "section", "div", "span"),
    *("h1", "h2", "h3", "p", "a", "b", "i", "small", "mark", "code", "pre", "ul", "li"),
    *("dl", "dt", "dd", "figure", "figcaption", "table", "thead", "tbody", "tr", "th", "td"),
    *("svg", "path", "text"),
}
ATTRIBUTES = {
    *("lang", "charset", "name", "content", "http-equiv", "id", "class", "href", "role"),
    *("aria-hidden", "width", "height", "viewbox", "preserveaspectratio", "d", "x", "y", "dy"),
}
HOSTILE = "<script>alert(1)</script> <b> \"x' &amp; {0} $(id)"


class Element:
    def __init__(self, tag, attributes):
        self.tag, self.attributes, self.children = tag, attributes, []

    def all(self, tag=None):
        for child in self.children:
            if isinstance(child, Element):
                if tag in (None, child.tag):
                    yield child
                yield from child.all(tag)

    @property
    def text(self):
        parts = (part if isinstance(part, str) else f" {part.text} " for part in self.children)
        return re.sub(r" (?=[.,:;])", "", " ".join("".join(parts).split()))

    def find(self, tag, words):
        return next(element for element in self.all(tag) if words in element.text)

    def section(self, title):
        return next(part for part in self.all("section") if title in next(part.all("h2")).text)

    def rows(self):
        return [[cell.text for cell in row.all("td")] for row in self.all("tr")][1:]

    def marks(self):
        return {mark.text for mark in self.all("mark")}


class Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = [Element("", {})]

    def handle_starttag(self, tag, attrs):
        element = Element(tag, dict(attrs))
        self.open[-1].children.append(element)
        if tag not in VOID:
            self.open.append(element)

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag

    def handle_data(self, data):
        self.open[-1].children.append(data)


def read_page(out):
    """The page's body, once the page is found to be well-formed and self-contained."""
    source = (out / "report.html").read_text(encoding="utf-8")
    parser = Parser()
    parser.feed(source)
    (page,) = parser.open
    assert not re.search(r"url\(|@import", next(page.all("style")).text)
    assert str(out.parent) not in source
    targets = {"#" + section.attributes["id"] for section in page.all("section")}
    assert {link.attributes["href"] for link in page.all("a")} <= targets
    for element in page.all():
        assert element.tag in TAGS
        assert element.attributes.keys() <= ATTRIBUTES
    for path in page.all("path"):
        assert re.fullmatch(r"[MLHVhz\d .-]+", path.attributes["d"])
        assert all(0 <= float(n) <= 1000 for n in re.findall(r"-?[\d.]+", path.attributes["d"]))
    body = next(page.all("body"))
    assert not re.search(r"\b(nan|inf)\b|–%", body.text)
    return body


def numbers(text):
    found = re.findall(r"−?\d[\d,]*(?:\.\d+)?", text)
    return [float(number.replace("−", "-").replace(",", "")) for number in found]


def readings(figure):
    spans = figure.all("span")
    return [numbers(span.text) for span in spans if span.attributes.get("class") == "reading"]


def verdict(page):
    return next(next(page.all("section")).all("div"))


@pytest.fixture
def calibration(panelboot, simulated_panel, tmp_path):
    return Case(panelboot, simulated_panel, tmp_path)


@pytest.fixture
def fusion(calibration, fusion_protocol):
    calibration.protocol = json.loads(fusion_protocol.read_text())
    calibration.protocol["bootstrap"]["replicates"] = 9
    return calibration


@pytest.fixture(params=["fusion", "calibration"])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def registered(fusion_run):
    return read_page(fusion_run), json.loads((fusion_run / "summary.json").read_text())


def test_the_verdict_is_first_with_each_gate_beside_its_threshold(registered):
    page, summary = registered
    gate = summary["gates"]["candidate"]
    assert verdict(page).text.startswith("Passed" if gate["passed"] else "Not passed")
    assert not page.marks()
    rows = next(page.all("table")).rows()
    for (name, check), (_, value, needed, result) in zip(
        gate["details"].items(), rows, strict=True
    ):
        threshold = check["threshold"]
        limits = threshold if isinstance(threshold, list) else [threshold]
        assert numbers(value + " " + needed) == pytest.approx([check["value"], *limits], rel=0.005)
        assert result == ("✓ met" if gate["checks"][name] else "✗ not met")


def test_rounding_does_not_hide_why_a_gate_failed(fusion, registered):
    gain = registered[1]["temporal"]["gain_percent"]["B"]
    fusion.protocol["gates"]["gain_percent"] = gain + 1e-6
    fusion.run()
    _, value, needed, result = next(read_page(fusion.out).all("table")).rows()[0]
    assert numbers(value) < numbers(needed)
    assert result == "✗ not met"


def test_gains_and_scores_are_the_summarys(registered):
    page, summary = registered
    shown = readings(next(page.section("F against the others").all("figure")))
    for (model, gain), reading in zip(
        summary["temporal"]["gain_percent"].items(), shown, strict=True
    ):
        assert reading == pytest.approx(
            [gain, *summary["bootstrap"]["gain_percent"][model]], abs=0.005
        )
    tables = list(page.section("All six models").all("table"))[1:]
    keys = ("deviance", "oe", "absolute_error", "effective_coefficients")
    parts = [(scheme, key) for scheme in ("temporal", "geographic") for key in keys]
    for (scheme, key), table in zip(parts, tables, strict=True):
        rows = {name: numbers(" ".join(cells)) for name, *cells in table.rows()}
        for name, fold in summary[scheme]["folds"].items():
            assert rows[name] == pytest.approx(
                [of[key] for of in fold["models"].values()], rel=0.005
            )


def test_bands_show_rate_ratios_cutpoints_and_support(registered):
    page, summary = registered
    fold, draws = summary["temporal"]["folds"]["2025"], summary["bootstrap"]
    tables = page.section("Rates by band").all("table")
    for feature, effects in fold["effects"].items():
        for band, row in enumerate(next(tables).rows()):
            logs = [
                effects[band],
                *draws["effects"][feature][band],
                fold["de_effects"][feature][band],
            ]
            assert numbers(" ".join(row[1:4])) == pytest.approx(
                [math.exp(x) for x in logs], abs=5e-4
            )
            kept = [100 * share for share in draws["boundary_stability"][feature][band : band + 1]]
            assert numbers(row[4]) == pytest.approx(kept, abs=1)
        for vintage in fold["bands"][feature]:
            _, above, up_to, areas, events = (
                numbers(" ".join(c)) for c in zip(*next(tables).rows(), strict=True)
            )
            assert above == up_to == pytest.approx(vintage["cutpoints"][::-1], rel=5e-4)
            assert (areas, events) == (vintage["areas"], vintage["events"])


def test_steps_are_drawn_at_their_log_rate_ratios(registered):
    page, summary = registered
    effects = summary["temporal"]["folds"]["2025"]["effects"]["income"]
    chart = next(page.section("Rates by band").all("svg"))
    steps = next(path for path in chart.all("path") if path.attributes["class"] == "line blue")
    depths = numbers(steps.attributes["d"])[1::4]
    ticks = [tick for tick in chart.all("text") if "class" in tick.attributes]
    (low, low_y), *_, (high, high_y) = (
        (math.log(float(tick.text)), 10 * numbers(tick.attributes["y"])[0]) for tick in ticks
    )
    assert high_y < low_y
    places = [low_y + (high_y - low_y) * (effect - low) / (high - low) for effect in effects]
    assert depths == pytest.approx(places, abs=2)


def test_the_real_case_shows_why_its_replicates_keep_no_boundary(panelboot, shared, tmp_path):
    protocol = shared / "cases" / "fusion-no-history.protocol.json"
    panelboot("run", protocol, "--data", shared / "data" / "england.csv", "--out", tmp_path)
    section = read_page(tmp_path).section("Why the replicates")
    for words in ("keeps 23 boundaries", "161 of 199 replicates keep none", "In 43, eligibility"):
        assert words in section.text
    rows = {
        reason: numbers(" ".join(cells)) for reason, *cells in next(section.all("table")).rows()
    }
    assert rows["Inner deviance"][2] == 156
    assert rows["Eligibility: a band had too few areas"][2] == 43
    assert sum(keep_none for keep_none, _, _ in rows.values()) == 161


def test_users_text_stays_text(either):
    either.protocol["id"] = "</title>" + HOSTILE
    either.protocol["notes"] = {HOSTILE: [None, 1.5, {"deep": [[], "<!-- =1+1"]}], "status": "<i>"}
    either.protocol["exclude_areas"] = ["S001"]
    del either.protocol["expected_areas"]
    either.change("name", "<img src=x onerror=alert(1)>")
    either.change("region", "<td>" + HOSTILE, region="North East")
    for row in either.rows:
        row["<svg onload=x>"] = row["income"]
    if "features" in either.protocol:
        either.protocol["features"][0]["column"] = "<svg onload=x>"
    else:
        either.protocol["sensitivity"] = {"</table>": ["<svg onload=x>"]}
    either.run()
    page = read_page(either.out)
    assert next(page.all("h1")).text == "</title>" + HOSTILE
    assert "<td>" + HOSTILE in [cell.text for cell in page.all("td")]
    assert f"{HOSTILE} 1.5 deep [] <!-- =1+1 status <i>" in page.section("Notes").text
    assert "<img src=x onerror=alert(1)> (S001)" in page.section("Cohort").text
    assert "<svg onload=x>" in page.text


def test_a_passed_candidate_shows_the_replacement_gates(fusion):
    fusion.protocol["support"]["areas"] = 1
    fusion.protocol["penalty"]["ratios"] = [1, 0.1, 0]
    fusion.protocol["bootstrap"]["level"] = 0.2
    fusion.protocol["gates"] |= {"gain_percent": 0, "improving_regions": 1}
    replacement = fusion.run()["gates"]["replacement"]
    page = read_page(fusion.out)
    assert verdict(page).text.startswith(
        "Passed:" if replacement["passed"] else "Passed as a candidate"
    )
    for model, gate in replacement["against"].items():
        title = f"as good as {model}?" if gate["decides"] else f"{model}, which decides nothing"
        results = [row[-1] == "✓ met" for row in page.find("figure", title).rows()]
        assert results == list(gate["checks"].values())


def test_its_own_words_claim_no_cause_and_no_significance(either):
    del either.protocol["notes"]
    summary = either.run()
    page = read_page(either.out)
    claims = r"\b(caus|impact|due to|leads? to|effect of|reduces|increases|significan|p-value)"
    assert not re.search(claims, page.text, re.IGNORECASE)
    for stated in (*summary["sha256"].values(), *summary["departures"]):
        assert stated in page.text


def test_its_command_reproduces_it_on_other_ranks(either, panelboot, tmp_path):
    either.run("--replicates", 2050 if "candidates" in either.protocol else 12)
    page = read_page(either.out)
    assert verdict(page).marks() == page.section("Supplementary").marks() == {"supplementary"}
    paths = {
        "PROTOCOL.json": tmp_path / "protocol.json",
        "PANEL.csv": tmp_path / "panel.csv",
        "DIR": tmp_path / "again",
    }
    _, *words = shlex.split(next(page.all("pre")).text)
    panelboot(*(paths.get(word, word) for word in words), ranks=2)
    assert (paths["DIR"] / "report.html").read_bytes() == (either.out / "report.html").read_bytes()


def test_a_partial_run_has_no_verdict(either, panelboot):
    either.run("--time-limit", "00:00:00", status=75)
    panelboot("report", either.out)
    page = read_page(either.out)
    assert verdict(page).text.startswith("No verdict yet")
    assert "partial" in verdict(page).marks()
    assert not list(page.all("svg")), "there is nothing to draw yet"


def test_fewer_draws_mark_the_intervals_as_diagnostic(either):
    either.run("--replicates", 5)
    page = read_page(either.out)
    assert verdict(page).text.startswith("No verdict yet")
    assert page.find("figure", "from 5 complete of").marks() == {"partial", "diagnostic"}
    assert "--replicates 5" in next(page.all("pre")).text


def test_the_exact_bootstrap_states_its_failed_probability(fusion):
    fusion.change("region", lambda row: "ABC"[int(row["code"][1:]) % 3])
    fusion.protocol |= {
        "features": [{"column": "no_qualifications"}],
        "bands": {"count": 2, "reference": 1},
    }
    fusion.protocol["gates"]["improving_regions"] = 2
    fusion.run("--exact")
    page = read_page(fusion.out)
    section = page.section("Supplementary: 10 resamples of the exact bootstrap")
    assert section.marks() == {"supplementary", "diagnostic"}
    # Three of the 27 ordered draws hold one region only.
    for figure in (next(section.all("figure")), section.find("figure", "Rate ratio")):
        assert "failed have probability 0.111" in figure.text
    failures = page.section("Failures").text
    assert "7 complete, 3 failed" in failures
    assert "fewer than two regions to tune on 3" in failures


def test_fits_that_all_fail_are_reported(either):
    either.protocol["solver"] = {"method": "lbfgsb", "max_iterations": 1}
    summary = either.run()
    page = read_page(either.out)
    assert verdict(page).text.startswith("Not passed")
    if "features" in either.protocol:
        cause = summary["temporal"]["folds"]["2025"]["cause"]
        assert f"Year 2025 Failed: {cause}" in page.section("Failures").text
    else:
        assert page.section("Candidates").text.count("disqualified: a fit did not converge") == 6


def test_calibration_numbers_are_the_summarys(calibration):
    summary = calibration.run()
    page = read_page(calibration.out)
    assert not page.marks()
    for title, part in (("Observed against", summary), ("without 2021", summary["without_years"])):
        shown = readings(page.section(title))
        for scope, reading in zip(part["calibration"].values(), shown, strict=True):
            assert reading == pytest.approx([scope["oe"], *scope["interval"]], abs=5e-4)
        assert "hold the predictions fixed" in page.section(title).text
    for (name, gates), row in zip(
        summary["gates"].items(), next(page.all("table")).rows(), strict=True
    ):
        assert row[0].startswith(name)
        assert row[0].endswith(", passed") == gates["passed"]
        assert row[1].startswith("✓") == gates["calibrated"]
        details = gates["details"]
        assert numbers(row[1])[:3] == pytest.approx(
            [details["oe"], *details["oe_tolerance"]], abs=5e-4
        )
    chosen = page.section("Candidates").find("tr", "✓ chosen")
    assert chosen.text.startswith(summary["selected"]["structure"])
    for test, (_, *cells) in zip(
        summary["moran"].values(), page.section("Spatial").rows(), strict=True
    ):
        known = [value for value in (test["i"], test["p"]) if value is not None]
        assert numbers(" ".join(cells)) == pytest.approx(known, abs=0.0051)


def test_a_frozen_model_waits_without_being_called_partial(calibration):
    calibration.rows = [row for row in calibration.rows if row["year"] < "2024"]
    calibration.run()
    page = read_page(calibration.out)
    assert verdict(page).text.startswith("The model is frozen")
    assert not page.marks()
    assert "no counts for 2024" in page.section("Observed against").text


def test_many_areas_make_a_small_page(panelboot, tmp_path):
    panelboot("simulate", "--out", tmp_path / "large.csv", "--areas", 5000)
    large = Case(panelboot, tmp_path / "large.csv", tmp_path)
    del large.protocol["expected_areas"]
    large.protocol["moran"]["permutations"] = large.protocol["bootstrap"]["replicates"] = 9
    large.run()
    assert "share one mark" in read_page(large.out).text
    assert (large.out / "report.html").stat().st_size < 150_000
