"""The time of one fusion replicate in panelboot and in SciPy, and how far their answers differ."""

import shutil
import time
from dataclasses import dataclass

from peers import fusion
from peers.fusion_design import read_fusion_cohort

from .program import Case, Program

SHORT_RUN = 2  # replicates

# L-BFGS-B stops short of the optimum, furthest where only the ridge fixes aliased bands.
TOLERANCE = 1e-3


@dataclass(frozen=True)
class Timing:
    seconds: float  # per complete replicate: a failed one costs almost nothing
    results: list[fusion.Result | None]

    @property
    def failed(self) -> int:
        return self.results.count(None)


def time_scipy(case: Case, replicates: int) -> Timing:
    protocol = case.protocol
    cohort = read_fusion_cohort(protocol, case.panel)
    draws = fusion.draws(protocol, cohort, replicates)
    start = time.perf_counter()
    results = [fusion.replicate(protocol, cohort, draw) for draw in draws]
    return Timing((time.perf_counter() - start) / (replicates - results.count(None)), results)


def time_panelboot(
    program: Program, case: Case, replicates: int, *options: str, repeats: int = 3
) -> Timing:
    """A long run less a short one, which leaves out start-up and the point fits."""
    short, long = (
        program.run(case, "--replicates", count, *options, repeats=repeats)
        for count in (SHORT_RUN, replicates)
    )
    results = [archived(row, case.protocol["assessment_years"]) for row in long.replicates()]
    shutil.rmtree(long.directory)
    extra = sum(result is not None for result in results[SHORT_RUN:])
    return Timing((long.usage.seconds - short.usage.seconds) / extra, results)


def archived(row: dict[str, str], years: list[int]) -> fusion.Result | None:
    """A row of replicates.csv."""
    if row["status"] != "complete":
        return None
    deviances = {model: float(row[f"deviance_{model}"]) for model in fusion.MODELS}
    return fusion.Result(deviances, [float(row[f"ratio_{year}"]) for year in years])


def compare(ours: Timing, theirs: Timing) -> tuple[float, int]:
    """The largest relative difference of a deviance, and the replicates that select otherwise.

    F is compared where both select the same ratios. A failure on one side only is infinitely far.
    """
    largest, reselected = 0.0, 0
    for our, their in zip(ours.results, theirs.results, strict=False):
        if our and their:
            same_ratios = our.ratios == their.ratios
            reselected += not same_ratios
            for model in fusion.MODELS:
                if same_ratios or model != "F":
                    largest = max(largest, abs(our.deviances[model] / their.deviances[model] - 1))
        elif our or their:
            largest = float("inf")
    return largest, reselected
