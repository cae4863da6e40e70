"""The regression study, against MASS, stats::glm, fixest and the reference case."""

import io
import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

TERMS = ["x", {"column": "kind", "categorical": True}]
NAMES = ["x", "kind=b", "kind=c"]
# On panel(), with effects of area and year: fixest 0.14.2's fenegbin and fepois.
FIXEST = {
    "nb2": [0.00645034741, 0.32754012, -0.281031113],
    "poisson": [0.00623652841, 0.369052054, -0.20114225],
}


def panel():
    """48 areas in 8 regions for 6 years. Areas 7 and 30 have no events, nor has 2003."""
    random = np.random.RandomState(5)  # its streams never change
    rows = pd.MultiIndex.from_product([range(48), range(2000, 2006)], names=["area", "year"])
    rows = rows.to_frame(index=False)
    rows["region"] = "R" + (rows.area % 8).astype(str)
    rows["x"] = (1000 + 40 * random.normal(size=len(rows))).round(2)
    rows["kind"] = random.choice(["a", "b", "c"], len(rows))
    rows["pop"] = random.randint(100, 900, len(rows))
    log_rate = random.normal(-4, 0.5, 48)[rows.area] + 0.005 * (rows.x - 1000)
    mean = rows["pop"] * np.exp(log_rate + 0.3 * (rows.kind == "b"))
    rows["n"] = random.negative_binomial(5, 5 / (5 + mean))
    rows.loc[rows.area.isin([7, 30]) | (rows.year == 2003), "n"] = 0
    return rows


@pytest.fixture
def study(panelboot, tmp_path):
    """study(rows, **keys) runs in a new directory, and returns its summary or its refusal."""

    def run(rows, *options, status=0, ranks=None, **keys):
        run.out = tmp_path / f"run{len(list(tmp_path.glob('*.json')))}"
        protocol = {
            "study": "regression",
            "columns": {"cluster": "region", "count": "n", "exposure": "pop"},
            "terms": TERMS,
            "fixed_effects": ["area", "year"],
            "bootstrap": {"replicates": 39},
        }
        run.out.with_suffix(".json").write_text(json.dumps(protocol | keys))
        rows.to_csv(run.out.with_suffix(".csv"), index=False)
        files = (run.out.with_suffix(".json"), "--data", run.out.with_suffix(".csv"))
        done = panelboot("run", *files, "--out", run.out, *options, status=status, ranks=ranks)
        return done.stderr if status else json.loads((run.out / "summary.json").read_text())

    return run


def values(summary):
    return [summary["estimates"][name]["value"] for name in NAMES]


def in_r(package, code, rows):
    """The numbers that `code` gives for the data frame d."""
    rscript = os.environ.get("PANELBOOT_PEER_RSCRIPT") or shutil.which("Rscript")
    script = f"""if (!requireNamespace("{package}", quietly = TRUE)) quit(status = 9)
        library({package}); d <- read.csv("stdin"); cat(format({code}, digits = 15))"""
    if not rscript:
        pytest.skip("needs R")
    done = subprocess.run(
        [rscript, "-e", script], input=rows.to_csv(index=False), capture_output=True, text=True
    )
    if done.returncode == 9:
        pytest.skip(f"needs the R package {package}")
    assert done.returncode == 0, done.stderr
    return np.array(done.stdout.split(), float)


def draws(replicates):
    return np.random.default_rng(1).integers(0, 8, size=(replicates, 8))


def test_the_reference_case(panelboot, shared, tmp_path):
    cases, data = shared / "cases", shared / "data" / "england.csv"
    panelboot("run", cases / "regression.protocol.json", "--data", data, "--out", tmp_path / "out")
    files = (cases / "regression.expected.json", tmp_path / "out" / "summary.json")
    subprocess.run([sys.executable, cases / "compare", *files], check=True)


@pytest.mark.parametrize(
    ("family", "fit"), [("nb2", "glm.nb("), ("poisson", "glm(family=poisson,")]
)
def test_the_estimate_and_a_draw_are_those_of_r(study, family, fit):
    rows = panel()
    summary = study(rows, family=family)
    drawn = pd.read_csv(study.out / "replicates.csv").loc[0, NAMES]
    rows = rows[~rows.area.isin([7, 30]) & (rows.year != 2003)]
    copies = pd.concat(rows[rows.region == f"R{g}"] for g in draws(1)[0])
    code = f"""sapply(split(d, d$part), function(d) {{
        m <- {fit} n ~ x + kind + factor(area) + factor(year) + offset(log(pop)), data = d,
                   control = glm.control(1e-12, 100))
        c(coef(m)[2:4], if (is.null(m$theta)) 0 else 1 / m$theta, logLik(m)) }})"""
    theirs = in_r("MASS", code, pd.concat([rows.assign(part=1), copies.assign(part=2)]))
    ours = [*values(summary), summary["model"]["alpha"], summary["model"]["log_likelihood"], *drawn]
    assert ours == pytest.approx(theirs[:8], rel=1e-6)


@pytest.mark.parametrize("family", FIXEST)
@pytest.mark.parametrize("effects", [["area", "year"], ["region", "year", "area"]])
def test_nested_effects_and_empty_levels_give_the_values_of_fixest(study, family, effects):
    summary = study(panel(), family=family, fixed_effects=effects)
    assert values(summary) == pytest.approx(FIXEST[family], rel=1e-5)
    assert summary["rows"]["fitted"] == 46 * 5
    assert summary["fixed_effects"]["area"]["levels_without_events"] == ["30", "7"]
    assert summary["fixed_effects"]["year"]["levels_without_events"] == ["2003"]
    assert len(pd.read_csv(study.out / "left_out.csv")) == 48 * 6 - 46 * 5
    ratio = summary["estimates"]["kind=b"]["rate_ratio"]["value"]
    assert ratio == pytest.approx(np.exp(FIXEST[family][1]), rel=1e-5)


def test_fixest_still_gives_those_values():
    model = "n ~ x + kind | area + year + region, d, offset = ~log(pop), fixef.tol = 1e-10"
    code = f"c(coef(fenegbin({model}))[1:3], coef(fepois({model}, glm.tol = 1e-12)))"
    theirs = in_r("fixest", code, panel())
    assert theirs == pytest.approx(FIXEST["nb2"] + FIXEST["poisson"], rel=1e-5)


def test_a_draw_without_the_treated_region_fails_and_names_the_term(study):
    rows = panel()
    rows["law"] = ((rows.region == "R2") & (rows.year > 2001)).astype(int)
    summary = study(rows, terms=["x", "law"])
    assert summary["bootstrap"]["failed"] == [i for i, row in enumerate(draws(39)) if 2 not in row]
    assert summary["bootstrap"]["diagnostic"]
    failures = pd.read_csv(study.out / "failures.csv")
    assert failures.message.str.contains("law").all()
    assert list(failures.cluster_left_out.dropna()) == ["R2"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: {"x": rows.area * 0.5}, '"x"'),
        (lambda rows: {"n": rows.n * (rows.kind != "c")}, '"kind=c"'),
        (lambda rows: {"kind": "a"}, '"kind" has one level'),
        (lambda rows: {"kind": rows.index}, "make it one of fixed_effects"),
        (lambda rows: {"x": rows.kind}, '"categorical": true'),
        (lambda rows: {"x": rows.x.mask(rows.index == 3, -999)}, 'line 5, column "x": -999'),
        (lambda rows: {"x": np.nan}, "line 2 has no value of x"),
        (lambda rows: {"pop": rows["pop"] * (rows.index > 0)}, 'line 2, column "pop"'),
        (lambda rows: {"region": "R"}, "at least two clusters"),
        (
            lambda rows: {"region": rows.region.mask(rows.index == 3, "TOTAL")},
            'line 5, column "region": "TOTAL" looks like a total',
        ),
        (lambda rows: {"n": 0}, "no row has an event"),
    ],
)
def test_what_cannot_be_fitted_is_refused_before_any_output(study, change, message):
    rows = panel()
    assert message in study(rows.assign(**change(rows)), status=2)
    assert not study.out.exists()


def test_rows_are_left_out_with_their_reasons(study):
    rows = panel()
    extra = rows.head(4).assign(
        x=[np.nan, -99, 5, 5], pop=[1, 1, 0, 1], n=0, region=["R9", "R1", "R1", ""], kind="A0"
    )
    clean = study(rows)
    summary = study(pd.concat([extra, rows]), missing=[-99])
    assert summary["estimates"] == clean["estimates"]
    assert summary["rows"]["left_out"] == clean["rows"]["left_out"] | {
        "no value of x": 2,
        "no value of region": 1,
        "no exposure and no events": 1,
    }


def test_no_order_of_rows_or_number_of_ranks_changes_a_byte(panelboot, study, contents, tmp_path):
    study(panel())
    first = study.out
    study(panel().sample(frac=1, random_state=1).iloc[:, ::-1], ranks=3)
    assert contents(study.out) == contents(first)
    files = (first / "protocol.json", "--data", first / "cohort.csv")
    panelboot("run", *files, "--out", tmp_path / "again")
    assert contents(tmp_path / "again") == contents(first)
    for command in (["verify"], ["report"], ["replay", "--replicate", 3]):
        panelboot(command[0], study.out, *command[1:])
    assert contents(study.out) == contents(first)


def test_the_rows_of_reserved_years_are_not_read(study, contents):
    rows = panel()
    summary = study(rows, reserved_years=[2005])
    first = study.out
    study(rows.assign(n=rows.n.mask(rows.year == 2005, "1,5 or so")), reserved_years=[2005])
    assert contents(study.out) == contents(first)
    assert summary["estimates"] == study(rows[rows.year < 2005])["estimates"]


def test_without_exposure_or_effects_a_rate_ratio_is_a_ratio_of_means(study):
    rows = pd.read_csv(io.StringIO("id,kind,count\n1,a,2\n2,a,4\n3,b,9\n4,b,0\n5,c,7\n6,c,5"))
    keys = {"columns": {"cluster": "id"}, "terms": TERMS[1:], "fixed_effects": None}
    estimates = study(rows, family="poisson", **keys)["estimates"]
    assert [each["rate_ratio"]["value"] for each in estimates.values()] == pytest.approx([1.5, 2])
