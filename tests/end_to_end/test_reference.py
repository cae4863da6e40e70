"""panelboot against the NumPy versions in benchmarks/peers, on small simulated panels and odd
protocols."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "benchmarks"))

from peers.calibration import Calibration
from peers.differences import differences
from peers.fusion import Fusion
from peers.fusion_design import read_fusion_cohort
from peers.fusion_summary import summary
from peers.newton import newton
from suite.panels import Shape, write_panel

TOLERANCE = 1e-5
COLUMNS = {role: role for role in ("area", "region", "year", "count", "exposure")}
FUSION = {
    "id": "reference",
    "study": "fusion",
    "years": {"first": 2003, "last": 2006},
    "assessment_years": [2005, 2006],
    "baseline": {"history": {"years": 2, "prior_count": 20, "held_out": "own"}},
    "penalty": {"ratios": [1, 0.3, 0.03, 0], "ridge": 1e-6, "fusion_threshold": 1e-7},
    "tuning": {"blocks": 3, "tolerance": 0.005},
    "support": {"areas": 3, "count": 10},
    "bootstrap": {"seed": 7, "replicates": 4, "level": 0.8},
    "gates": {"gain_percent": 1, "oe": [0.9, 1.1], "excess_percent": 0.5},
}
SMALL = {"areas": 60, "regions": 4, "features": 2, "bands": 5, "controls": 2, "mean_count": 80}


class Study:
    """A protocol and a panel for a test to bend."""

    def __init__(self, seed=1, **shape):
        shape = Shape(**SMALL | shape)
        self.protocol = json.loads(json.dumps(shape.protocol(FUSION)))
        self.panel = shape.simulate(range(2001, 2007), seed)
        self.random = np.random.default_rng(seed)
        self.area = np.unique(self.panel["area"], return_inverse=True)[1]

    def set(self, **sections):
        for name, values in sections.items():
            merged = isinstance(values, dict) and name in self.protocol
            self.protocol[name] = self.protocol[name] | values if merged else values
        return self

    def by_area(self):
        return self.random.normal(size=self.area.max() + 1)[self.area]

    def write(self, directory):
        (directory / "protocol.json").write_text(json.dumps(self.protocol))
        write_panel(self.panel, directory / "panel.csv")
        return directory / "protocol.json", directory / "panel.csv"


def no_baseline(study):
    study.protocol["baseline"] = {"controls": []}


def copies_in_cutpoints(study):
    study.set(bands={"count_copies": True})


def prior_for_held_out_areas(study):
    study.protocol["baseline"]["history"] |= {"held_out": "prior", "years": 1}


def gaps(study):
    """Before the first year they shorten the history; after it they shrink the cohort."""
    early = study.panel["year"] < 2003
    for name in ("count", "exposure"):
        blank = study.random.random(len(early)) < np.where(early, 0.3, 0.01)
        study.panel[name] = np.where(blank, np.nan, study.panel[name])
    study.protocol["baseline"]["history"]["years"] = 4


def awkward_controls(study):
    panel = study.panel
    panel["constant"] = np.full(len(study.area), 0.1)
    panel["twin"] = panel["control_1"]
    panel["control_2"] = 1e9 + 1e7 * panel["control_2"]
    study.protocol["baseline"]["controls"] += ["constant", "twin"]


def ties(study):
    """Bands are empty, and knots coincide."""
    study.panel["feature_1"] = np.maximum(study.panel["feature_1"], 0)
    study.panel["feature_2"] = np.round(study.panel["feature_2"] / 2)


def one_valued_feature(study):
    study.panel["feature_2"] = np.full(len(study.area), 0.3)


def three_vintages(study):
    """Areas move to the second at different times, and the third is new in the first fold."""
    year = study.panel["year"]
    vintage = (year >= 2003 + study.area % 2).astype(int) + (year >= 2005)
    study.panel["edition"] = np.array(["old", "middle", "new"])[vintage]
    study.panel["feature_1"] += np.choose(vintage, [0.3 * study.by_area() + v for v in range(3)])
    study.protocol["features"][0]["vintage"] = "edition"


def vintages_and_copies(study):
    three_vintages(study)
    study.set(assessment_years=[2006], bands={"count_copies": True})


def ends_of_the_path(study):
    study.set(penalty={"ratios": [1, 0], "ridge": 0}, tuning={"blocks": 9, "tolerance": 0})


def heavy_ridge(study):
    study.set(penalty={"ridge": 0.5}, bands={"reference": 1})


def strict_support(study):
    study.set(support={"areas": 12, "count": 2000})


def one_training_year(study):
    study.set(assessment_years=[2004], bands={"reference": 5})


def under_dispersed(study):
    study.panel["count"] = np.round(80 * study.panel["exposure"] * (1 + study.by_area() / 100))


def lenient_gates(study):
    study.panel["count"] *= np.where(study.panel["feature_1"] > 0, 3, 1)
    study.protocol["baseline"].pop("history")
    study.set(gates={"oe": [0.5, 2], "improving_regions": 2})


def disagreements(panelboot, study, directory, reference, tolerance=TOLERANCE):
    protocol, panel = study.write(directory)
    panelboot("run", protocol, "--data", panel, "--out", directory / "out")
    ours = json.loads((directory / "out" / "summary.json").read_text())
    found = differences(reference(study.protocol, panel), ours)
    return [(place, difference) for difference, place in found if difference > tolerance]


def fusion_reference(protocol, panel):
    return summary(Fusion(protocol, read_fusion_cohort(protocol, panel), newton))


@pytest.mark.parametrize(
    "bend",
    [
        no_baseline,
        copies_in_cutpoints,
        prior_for_held_out_areas,
        gaps,
        awkward_controls,
        ties,
        one_valued_feature,
        three_vintages,
        vintages_and_copies,
        ends_of_the_path,
        heavy_ridge,
        strict_support,
        one_training_year,
        under_dispersed,
        lenient_gates,
    ],
)
def test_fusion_protocols(panelboot, tmp_path, bend):
    study = Study()
    bend(study)
    assert disagreements(panelboot, study, tmp_path, fusion_reference) == []


@pytest.mark.parametrize(
    "shape",
    [
        {"bands": 2, "features": 1},
        {"bands": 3, "regions": 2},
        {"bands": 20, "regions": 3, "features": 1, "areas": 120},
        {"mean_count": 0.7, "alpha": 1, "areas": 150},
        {"mean_count": 3e6},
    ],
    ids=str,
)
def test_fusion_shapes(panelboot, tmp_path, shape):
    assert disagreements(panelboot, Study(**shape), tmp_path, fusion_reference) == []
