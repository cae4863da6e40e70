"""The calibration study against NumPy."""

import json
from statistics import median
from timeit import repeat

from peers.calibration import Calibration, Summary
from peers.differences import differences

from . import table
from .bench import Bench

TOLERANCE = 1e-5


def calibration(bench: Bench) -> None:
    case = bench.calibration

    def numpy_study() -> Summary:
        return Calibration(case.protocol, case.panel).summary()

    run = bench.program.run(case, repeats=11)
    summary = json.loads((run.directory / "summary.json").read_text(encoding="utf-8"))
    difference, place = max(differences(numpy_study(), summary))
    numpy_seconds = median(repeat(numpy_study, number=1, repeat=11))
    table.heading(
        "The calibration study",
        "Medians of 11 on one core.",
        *("panelboot", "NumPy", "ratio", "largest difference of results"),
    )
    table.row(
        table.duration(run.usage.seconds),
        table.duration(numpy_seconds),
        table.times(numpy_seconds / run.usage.seconds),
        bench.checked(f"calibration, at {place}", difference, TOLERANCE),
    )
