"""A user's own function, through the Python and R packages and through their peers."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from .bench import ROOT, Bench
from .program import output_of
from .table import duration, heading, row, times

PEERS = ROOT / "benchmarks" / "peers"
FEW = 4  # replicates, in a call that is all start-up


@dataclass(frozen=True)
class Timing:
    start: float
    each: float
    standard_error: float


@dataclass(frozen=True)
class Timer:
    bench: Bench
    data: Path

    def __call__(self, tool: str, statistic: str, processes: int, replicates: int) -> Timing:
        """`tool` is a peer, or the language of one of our packages."""
        program, replicates = self.bench.program, FEW + self.bench.effort(replicates, FEW)
        in_python = tool in ("Python", "joblib")
        lines = output_of(
            *("taskset", "--cpu-list", ",".join(map(str, sorted(program.cores)[-processes:]))),
            *program.with_packages("Python" if in_python else "R"),
            PEERS / ("resampling.py" if in_python else "resampling.R"),
            "panelboot" if tool in ("Python", "R") else tool,
            *(statistic, self.data, processes, program.scratch / "resampling"),
            *(FEW, FEW, replicates),
        )
        first, second, (seconds, error) = (map(float, line.split()) for line in lines.splitlines())
        start = min(next(first), next(second))
        return Timing(start, (seconds - start) / (replicates - FEW), error)


def ratios(timer: Timer, title: str, replicates: int, large: bool) -> None:
    heading(
        title,
        "A ratio of two sums. The time of a replicate is that of a long call less that of a short "
        "one, which is the start-up. panelboot archives every replicate; joblib and boot do not.",
        *("tool", "start-up, 2 cores", "replicate, 1 core", "replicate, 2 cores"),
        "against the faster of joblib and boot, 2 cores",
    )
    cases = [("joblib", "ratio", replicates), ("boot", "ratio", replicates // (10 if large else 2))]
    cases += [("batchtools", "ratio", replicates // 20)] * (not large)
    for language in ("Python", "R"):
        cases += [(language, "ratio", replicates), (language, "weighted", 3 * replicates)]
    pairs = (
        (tool, kind, [timer(tool, kind, n, count) for n in (1, 2)]) for tool, kind, count in cases
    )
    peers = [next(pairs), next(pairs)]
    fastest = min(two.each for _, _, (_, two) in peers)
    for tool, kind, (one, two) in [*peers, *pairs]:
        ours = tool in ("Python", "R")
        label = f"panelboot in {tool}, {'weights' if kind == 'weighted' else 'rows'}"
        cells = duration(two.start), duration(one.each), duration(two.each)
        row(label if ours else tool, *cells, times(fastest / two.each))
        if ours and kind == "ratio":  # on the same draws as joblib
            difference = abs(two.standard_error / peers[0][2][0].standard_error - 1)
            timer.bench.checked(f"the standard error in {tool}", difference, 1e-9)


def overheads(timer: Timer) -> None:
    heading(
        "The cost of a user's function",
        "One function does nothing, given weights: its time is all panelboot's, with the archive "
        "and the outputs. The other does a fixed sum that takes some milliseconds.",
        *("package", "start-up, 1 rank", "nothing", "slow, 1 rank", "slow, 2 ranks", "speed-up"),
    )
    for language in ("Python", "R"):
        nothing = timer(language, "nothing", 1, 50_000)
        one, two = (timer(language, "slow", ranks, 500 * ranks).each for ranks in (1, 2))
        cells = (nothing.start, nothing.each, one, two)
        row(language, *map(duration, cells), times(one / two))


def section(bench: Bench) -> None:
    scratch, columns = bench.program.scratch, bench.fusion.protocol["columns"]
    names = {columns["region"]: "g", columns["count"]: "y", columns["exposure"]: "e"}
    panel = pd.read_csv(bench.fusion.panel, usecols=list(names)).rename(columns=names).dropna()
    panel.assign(g=panel["g"].str.lower()).to_csv(scratch / "small.csv", index=False)
    small = Timer(bench, scratch / "small.csv")
    overheads(small)
    ratios(small, f"A user's function of {len(panel):,} rows", 10_000, large=False)

    rows, random = bench.effort(1_000_000), np.random.default_rng(1)
    clusters = random.permutation(rows) // 10 + rows  # all of one length, so in order as text too
    large = pd.DataFrame({"g": clusters, "y": random.poisson(3, rows), "e": random.random(rows)})
    large.to_csv(scratch / "large.csv", index=False)
    title = f"A user's function of {rows:,} simulated rows in {rows // 10:,} clusters"
    ratios(Timer(bench, scratch / "large.csv"), title, 120, large=True)
