"""The fusion study's bootstrap: against SciPy, on two ranks, exact, and in other shapes."""

import filecmp

from . import table
from .bench import FUSION, Bench
from .panels import Shape, write_panel
from .program import Case
from .replicate import SHORT_RUN, TOLERANCE, compare, time_panelboot, time_scipy

SHAPES = {
    "registered sizes": Shape(),
    "sparse counts, half of them 0": Shape(mean_count=1, alpha=0.5),
    "near the Poisson limit": Shape(alpha=1e-7),
    "5 bands": Shape(bands=5),
    "20 bands": Shape(bands=20),
    "1 feature": Shape(features=1),
    "8 features": Shape(features=8),
    "20 controls": Shape(controls=20),
    "3 regions": Shape(regions=3),
    "50 regions": Shape(regions=50),
}
AGREEMENT = ("largest difference of deviances", "replicates that select another ratio")


def replicate(bench: Bench) -> None:
    repeats = bench.effort(3)
    table.heading(
        "One replicate",
        f"One core. panelboot: a long run less a run of {SHORT_RUN} replicates, archive and "
        f"report included, medians of {repeats}. SciPy: the mean of the first "
        f"{len(bench.scipy.results)} draws, on which the two are compared.",
        *("solver", "long run", "panelboot", "SciPy", "ratio", "target", *AGREEMENT),
    )
    for solver, most, target in ("newton", 2000, 400), ("lbfgsb", 42, 10):
        replicates = bench.effort(most, SHORT_RUN + 2)
        ours = time_panelboot(
            bench.program, bench.fusion, replicates, "--solver", solver, repeats=repeats
        )
        difference, reselected = compare(ours.results, bench.scipy.results)
        table.row(
            f"`{solver}`",
            f"{replicates:,}",
            table.duration(ours.seconds),
            table.duration(bench.scipy.seconds),
            *table.against(bench.scipy.seconds / ours.seconds, target),
            bench.checked(solver, difference, TOLERANCE),
            reselected,
        )


def ranks(bench: Bench) -> None:
    replicates, repeats = bench.effort(2000), bench.effort(3)
    table.heading(
        "Two ranks",
        f"Whole `mpirun` commands, medians of {repeats}. Both must give the same `results.h5`.",
        *("work", "1 rank", "2 ranks", "ratio", "target"),
    )
    short, long = (
        [
            bench.program.run(bench.fusion, "--replicates", count, ranks=ranks, repeats=repeats)
            for ranks in (1, 2)
        ]
        for count in (SHORT_RUN, replicates)
    )
    first, second = (run.directory / "results.h5" for run in long)
    if not filecmp.cmp(first, second, shallow=False):
        bench.disagreements.append("results.h5 differs between 1 and 2 ranks")
    fixed, whole = ([run.usage.seconds for run in runs] for runs in (short, long))
    table.row(
        f"{replicates:,} replicates",
        *map(table.duration, whole),
        *table.against(whole[0] / whole[1], 1.85),
    )
    for work, (one, two) in {
        f"{SHORT_RUN} replicates: start-up, point fits and report": fixed,
        "the difference": [whole[0] - fixed[0], whole[1] - fixed[1]],
    }.items():
        table.row(work, table.duration(one), table.duration(two), table.times(one / two), "")


def exact(bench: Bench) -> None:
    run = bench.exact
    if not run:
        print(f"\nThe exact bootstrap is not timed: it has {bench.resamples:,} resamples.")
        return
    registered = bench.fusion.protocol["bootstrap"]["replicates"]
    scipy_seconds = registered * bench.scipy.seconds
    table.heading(
        "The exact bootstrap",
        f"One whole `run --exact` on one core, against {registered} times SciPy's mean replicate.",
        *(
            "resamples",
            "panelboot",
            "archive",
            f"SciPy's {registered} replicates",
            "ratio",
            "target",
        ),
    )
    table.row(
        f"{bench.resamples:,}",
        table.duration(run.usage.seconds),
        table.megabytes((run.directory / "results.h5").stat().st_size / 1e6),
        table.duration(scipy_seconds),
        *table.against(scipy_seconds / run.usage.seconds, 3),
    )


def shapes(bench: Bench) -> None:
    replicates, scipy_replicates = bench.effort(400), bench.effort(3)
    table.heading(
        "Other shapes",
        "Simulated panels that differ from the registered sizes in one respect. Time per complete "
        f"replicate on one core, over {replicates:,} draws for panelboot and the first "
        f"{scipy_replicates} for SciPy.",
        *("shape", "panelboot", "SciPy", "ratio", f"failed of {replicates:,}", *AGREEMENT),
    )
    panel = bench.program.scratch / "shape.csv"
    registered = Case(FUSION, panel).protocol
    first = registered["years"]["first"] - registered["baseline"]["history"]["years"]
    years = range(first, registered["years"]["last"] + 1)
    for name, shape in SHAPES.items():
        write_panel(shape.simulate(years), panel)
        case = bench.write_case(shape.protocol(registered), panel)
        ours = time_panelboot(bench.program, case, replicates, repeats=1)
        scipy = time_scipy(case, scipy_replicates)
        difference, reselected = compare(ours.results, scipy.results)
        table.row(
            name,
            table.duration(ours.seconds),
            table.duration(scipy.seconds),
            table.times(scipy.seconds / ours.seconds),
            ours.failed,
            bench.checked(name, difference, TOLERANCE),
            reselected,
        )
