"""The fusion study and the reference cases, run as a user would."""

import csv
import json
import random
import re
import subprocess
import sys

import h5py
import numpy as np
import pytest
from scipy.interpolate import CubicSpline
from test_calibration import Case, column, read_rows
from test_faults import injecting

MODELS = ("B", "C-linear", "C-smooth", "DE", "Q", "F")
SCORES = r"/(deviance|observed|expected|absolute_residual)$"


@pytest.fixture
def case(panelboot, simulated_panel, fusion_protocol, tmp_path):
    """The registered study, with a few draws."""
    case = Case(panelboot, simulated_panel, tmp_path)
    case.protocol = json.loads(fusion_protocol.read_text())
    case.protocol["bootstrap"]["replicates"] = 6
    return case


@pytest.fixture
def small(case):
    """Four regions, whose 35 distinct resamples are quick to refit."""
    del case.protocol["expected_areas"]
    case.rows = [row for row in case.rows if row["code"] <= "S048"]
    case.change("region", lambda row: "ABCD"[int(row["code"][1:]) % 4])
    case.protocol |= {
        "years": {"first": 2022, "last": 2025},
        "assessment_years": [2024, 2025],
        "baseline": {"controls": ["log_density"]},
        "features": [{"column": "income"}],
        "bands": {"count": 4, "reference": 3},
        "support": {"areas": 7, "count": 100},
    }
    case.protocol["penalty"]["ratios"] = [1, 0.3, 0.1, 0]
    case.protocol["gates"]["improving_regions"] = 2
    return case


def said(process):
    """What it printed, on one line."""
    return " ".join(process.stdout.split())


def records(directory, stage):
    """Each column of a stage, by name."""
    with h5py.File(directory / "results.h5") as archive:
        names = archive[f"{stage}/columns"].asstr()[:]
        return dict(zip(names, archive[f"{stage}/records"][:].T, strict=True))


def differing(before, after, task=slice(None)):
    same = {name: before[name][task].tobytes() == after[name][task].tobytes() for name in before}
    return {name for name in before if not same[name] and not name.startswith("checksum")}


def lose(directory, stage, tasks):
    """Leaves these records as they were before they were written."""
    with h5py.File(directory / "results.h5") as archive:
        rows = archive[f"{stage}/records"]
        offset, size = rows.id.get_offset(), 8 * rows.shape[1]
    with (directory / "results.h5").open("r+b") as file:
        for task in tasks:
            file.seek(offset + task * size)
            file.write(bytes(size))


@pytest.mark.parametrize(
    ("name", "exact"),
    [
        ("fusion", False),
        ("fusion-no-history", False),
        ("simulated-step", False),
        ("simulated-sparse", True),
        ("simulated-ragged", False),
    ],
)
def test_the_reference_cases(panelboot, shared, tmp_path, name, exact):
    cases = shared / "cases"
    panel = cases / f"{name}.csv" if "simulated" in name else shared / "data" / "england.csv"
    options = ["--data", panel, "--out", tmp_path, *["--exact"] * exact]
    panelboot("run", cases / f"{name}.protocol.json", *options, ranks=2)
    reweighted = (cases / f"{name}.reweighted.json").exists()
    for kind in ["expected", *["exact"] * exact, *["reweighted"] * reweighted]:
        files = cases / f"{name}.{kind}.json", tmp_path / "summary.json"
        found = subprocess.run([sys.executable, cases / "compare", *files], capture_output=True)
        assert (found.returncode, found.stdout) == (0, b"0 values differ\n")
    if name.startswith("fusion"):
        ours = read_rows(tmp_path / "replicates.csv")
        for mine, theirs in zip(ours, read_rows(cases / f"{name}.replicates.csv"), strict=True):
            for key, value in theirs.items():
                assert mine[key] == value or float(mine[key]) == pytest.approx(float(value), 1e-5)


def test_the_draws_are_numpys_and_the_intervals_their_percentiles(fusion_run):
    summary = json.loads((fusion_run / "summary.json").read_text())
    rows = read_rows(fusion_run / "replicates.csv")
    draws = np.random.default_rng(202610103).integers(0, 9, size=(199, 9))
    assert [row["draw"] for row in rows] == [" ".join(map(str, draw)) for draw in draws]
    for row in read_rows(fusion_run / "intervals.csv")[:5]:
        gains = 100 * (1 - column(rows, "deviance_F") / column(rows, "deviance_" + row["against"]))
        interval = summary["bootstrap"]["gain_percent"][row["against"]]
        assert interval == pytest.approx(np.quantile(gains, [0.025, 0.975]))
        assert [float(row["lower"]), float(row["upper"])] == interval
        # Binomial(199, 0.025) is 0 with probability 0.006, and above 10 with 0.012.
        ends = [float(row[key]) for key in ("lower_from", "lower_to", "upper_from", "upper_to")]
        assert ends == pytest.approx(np.sort(gains)[[0, 10, -11, -1]])


def test_the_effects_table_is_the_summarys(small):
    summary = small.run("--exact")
    fold = summary["temporal"]["folds"]["2025"]
    for part in ("bootstrap", "exact"):
        rows = [row for row in small.table("effects") if row["resampling"] == part]
        assert list(column(rows, "effect")) == fold["effects"]["income"]
        assert list(column(rows, "de_effect")) == fold["de_effects"]["income"]
        intervals = [[float(row["lower"]), float(row["upper"])] for row in rows]
        assert intervals == summary[part]["effects"]["income"]
        kept = column(rows[:-1], "next_boundary_stability")
        assert list(kept) == summary[part]["boundary_stability"]["income"]
    assert set(column(rows, "failed_probability")) == {4 / 256}
    ranges = summary["bootstrap"]["monte_carlo"]["effects"]["income"]
    inner = column(small.table("effects"), "lower_to", resampling="bootstrap")
    assert list(inner) == [band["lower"][1] for band in ranges]


def test_a_simulated_step_is_recovered(panelboot, case, tmp_path):
    panelboot("simulate", "--out", tmp_path / "large.csv", "--areas", 1000, "--seed", 2)
    case.rows = read_rows(tmp_path / "large.csv")
    del case.protocol["expected_areas"], case.protocol["baseline"]["history"]
    case.protocol["bootstrap"]["level"] = 0.5
    summary = case.run()
    fold = summary["temporal"]["folds"]["2025"]
    assert summary["gates"]["candidate"]["passed"]
    assert fold["models"]["DE"]["alpha"] == pytest.approx(0.01 + 0.03**2, rel=0.1)
    for feature, effects in fold["effects"].items():
        truth = [0.25 * (feature == "income")] * 3 + [0] * 7
        assert effects == pytest.approx(truth, abs=0.03)
        assert fold["de_effects"][feature] == pytest.approx(truth, abs=0.03)
    assert fold["effective_coefficients"] <= 3
    assert summary["bootstrap"]["boundary_stability"]["income"][2] == 1


def test_c_smooth_spans_scipys_natural_splines(small):
    scores = column(small.rows, "income", year="2022")
    knots = np.quantile(np.repeat(scores, 3), [0, 1 / 3, 2 / 3, 1])
    curve = CubicSpline(knots, [0, 0.8, -0.3, 0.4], bc_type="natural")
    small.change("motor_miles", 1e5)
    small.change("collisions", lambda row: round(1e7 * np.exp(curve(float(row["income"])))))
    small.protocol["penalty"]["ridge"] = 0
    small.run()
    rows = [row for row in small.table("predictions") if row["scheme"] == "temporal"]
    observed = column(rows, "observed", year="2025")
    assert column(rows, "expected_C-smooth", year="2025") == pytest.approx(observed, rel=1e-6)
    assert column(rows, "expected_C-linear", year="2025") != pytest.approx(observed, rel=0.1)


def test_counts_that_are_all_ten_fit_exactly_at_the_poisson_limit(case):
    case.change("collisions", 10)
    case.change("motor_miles", 1e7)
    summary = case.run()
    assert summary["bootstrap"]["complete"] == 6
    assert summary["bootstrap"]["gain_percent"]["B"] == [0, 0]
    for scheme in ("temporal", "geographic"):
        assert set(summary[scheme]["gain_percent"].values()) == {0}
        for fold in summary[scheme]["folds"].values():
            assert fold["selected_ratio"] == 1
            assert all(model["poisson_limit"] for model in fold["models"].values())
    assert column(case.table("predictions"), "expected_F") == pytest.approx(10)


@pytest.mark.parametrize("year", [2023, 2025])
def test_an_assessed_years_counts_change_only_that_folds_scores(case, year):
    case.run()
    before = case.out
    case.change("collisions", lambda row: int(row["code"][1:]) ** 2, year=str(year))
    case.out = case.directory / "changed"
    case.run()
    point = differing(records(before, "point"), records(case.out, "point"), task=year - 2023)
    assert point == {name for name in records(before, "point") if re.search(SCORES, name)} - {
        f"fold/{model}/expected" for model in MODELS
    }
    changed = differing(records(before, "replicates"), records(case.out, "replicates"))
    assert {name for name in changed if name[:4] <= str(year)} == {
        name.replace("fold", str(year)) for name in point
    }
    assert (case.frozen() == (before / "frozen-model.json").read_bytes()) == (year == 2025)


def test_a_held_out_region_changes_none_of_its_folds_fits(case):
    london = 3 + case.run()["regions"].index("London")
    before = records(case.out, "point")
    for name in ("collisions", "motor_miles", "log_flow", "income"):
        case.change(name, lambda row, name=name: 2 * float(row[name]), region="London")
    case.out = case.directory / "changed"
    case.run()
    changed = differing(before, records(case.out, "point"), task=london)
    assert "fold/F/deviance" in changed
    assert {name for name in changed if not re.search(SCORES + "|/exposure$", name)} == set()


def test_the_order_of_rows_changes_no_byte(case, fusion_protocol, fusion_run, contents):
    case.protocol = json.loads(fusion_protocol.read_text())
    random.Random(1).shuffle(case.rows)
    case.run()
    assert contents(case.out) == contents(fusion_run)


def test_two_replicates_on_eight_ranks(case, contents):
    case.run("--replicates", 2)
    alone, case.out = case.out, case.directory / "eight"
    summary = case.run("--replicates", 2, ranks=8)
    assert contents(case.out) == contents(alone)
    assert (summary["bootstrap"]["complete"], summary["bootstrap"]["missing"]) == (2, 4)
    assert summary["gates"]["candidate"]["checks"]["all_draws_complete"] is False


def test_a_kill_after_the_last_replicate(case, contents, status):
    case.run()
    undisturbed, case.out = case.out, case.directory / "killed"
    # The archive and the frozen model take their names first, and then the outputs do.
    case.run(prefix=injecting("rename", "signal=KILL:when=3"), status=None)
    assert status(case.out)["missing"] == 0
    assert not (case.out / "summary.json").exists()
    case.run()
    assert contents(case.out) == contents(undisturbed)


def test_a_draw_of_one_region_is_an_archived_failure(small, status):
    def lone(seed):
        draws = np.random.default_rng(seed).integers(0, 4, size=(6, 4))
        return np.flatnonzero(np.ptp(draws, axis=1) == 0).tolist()

    seed = next(seed for seed in range(1000) if lone(seed) == [2])
    small.protocol["bootstrap"]["seed"] = seed
    summary = small.run()
    draws, cause = summary["bootstrap"], "fold 2024: fewer than two regions to tune on"
    assert (draws["failed"], draws["complete"], draws["diagnostic"]) == ([2], 5, True)
    assert draws["failure_causes"] == {cause: 1}
    assert status(small.out)["stages"]["replicates"]["causes"] == {cause: [2]}
    row = small.table("replicates")[2]
    assert (row["status"], row["cause"], row["deviance_F"]) == ("failed", cause, "")
    checks = summary["gates"]["candidate"]["checks"]
    assert checks["all_draws_complete"] is checks["interval_above_zero"] is False


@pytest.mark.parametrize("history", [True, False])
def test_a_draw_with_no_events_fails_and_survives_a_resume(panelboot, small, contents, history):
    """Its deviances would be the solver's tolerance, and their ratios could be any gain."""
    for region in "BCD":
        small.change("collisions", 0, region=region)
    if history:
        small.protocol["baseline"]["history"] = {"years": 1, "prior_count": 5, "held_out": "own"}
    small.protocol["support"]["count"] = 0
    (failed,) = small.run()["bootstrap"]["failed"]
    row = small.table("replicates")[failed]
    assert "0" not in row["draw"].split()
    assert "eligible" in row["cause"]

    before = contents(small.out)
    lose(small.out, "replicates", [5])
    small.run()
    assert "resuming with 5 of 6" in small.process.stderr
    assert contents(small.out) == before
    assert "bit for bit" in panelboot("replay", small.out, "--replicate", failed).stdout


def test_the_exact_bootstrap_is_that_of_all_256_ordered_draws(small):
    small.protocol["bootstrap"]["level"] = 0.8
    exact = small.run("--exact", "--replicates", 2000)["exact"]
    # So many random draws hold every ordered draw, each refitted on its own.
    each = {row["draw"]: row for row in small.table("replicates")}
    assert len(each) == 256
    rows = [row for row in each.values() if row["status"] == "complete"]
    assert (exact["resamples"], exact["failed_probability"]) == (35, 1 - len(rows) / 256)
    assert column(small.table("exact"), "probability").sum() == 1

    def interval(values):
        return pytest.approx(np.quantile(values, [0.1, 0.9], method="inverted_cdf"), abs=1e-12)

    for model in MODELS[:-1]:
        gains = 100 * (1 - column(rows, "deviance_F") / column(rows, f"deviance_{model}"))
        assert exact["gain_percent"][model] == interval(gains)
    archived, tasks = records(small.out, "replicates"), column(rows, "replicate").astype(int)
    effects = np.array([archived[f"2025/effect/income/{band}"][tasks] for band in range(1, 5)])
    assert exact["effects"]["income"] == [interval(band) for band in effects]
    stability = (abs(np.diff(effects, axis=0)) > 1e-7).mean(axis=1)
    assert 0 < stability.max() < 1
    assert exact["boundary_stability"]["income"] == pytest.approx(stability)
    shares = [np.mean(column(rows, "ratio_2025") == ratio) for ratio in (1, 0.3, 0.1, 0)]
    assert exact["selected_ratio_counts"] == pytest.approx(shares)


def test_an_exact_run_grows_resumes_and_is_the_same_on_any_ranks(small, contents):
    registered = small.run()
    summary = small.run("--exact")
    assert summary["requested"] == {"replicates": 6, "exact": True}
    assert all(summary[part] == registered[part] for part in ("bootstrap", "gates"))
    grown = contents(small.out)

    lose(small.out, "exact", range(10, 35, 2))
    small.run("--exact", ranks=2)
    assert "exact: resuming with 22 of 35" in small.process.stderr
    assert contents(small.out) == grown

    small.out = small.directory / "fresh"
    small.run("--exact", ranks=3)
    assert contents(small.out) == grown


@pytest.mark.parametrize(("regions", "count"), [(12, "1352078"), (50, "about 5.0e28")])
def test_too_many_regions_for_the_exact_bootstrap(case, regions, count):
    case.change("region", lambda row: int(row["code"][1:]) % regions)
    refusal = case.run("--exact", status=2)
    assert f"{regions} regions or clusters have {count} distinct resamples" in refusal
    assert "--replicates" in refusal
    assert not (case.out / "results.h5").exists()


def test_a_formula_stays_text_in_every_table(small):
    small.change("name", "=1+1")
    small.change("region", "@A", region="A")
    small.change("code", lambda row: "-" + row["code"])
    small.change("+income", lambda row: row["income"])
    small.protocol["features"] = [{"column": "+income"}]
    assert small.run()["regions"][0] == "@A"
    assert small.predict(small.out, 2025)[0]["name"] == "'=1+1"
    texts = [small.process.stdout, *(path.read_text() for path in small.out.glob("*.csv"))]
    cells = {cell for text in texts for row in csv.reader(text.splitlines()) for cell in row}
    assert {"'=1+1", "'@A", "'-S001", "'+income"} <= cells
    assert not [cell for cell in cells if re.match(r"[=+@]|-\D", cell)]
