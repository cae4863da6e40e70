"""The exact bootstrap as a whole command, and how much of its speed comes from sharing."""

import re

from . import table
from .bench import Bench
from .program import typical
from .timing import time_panelboot


def section(bench: Bench) -> None:
    program, run, resamples = bench.program, bench.exact, bench.resamples
    if not run:
        print(f"\nThe exact bootstrap is not timed: it has {resamples:,} resamples.")
        return
    each = run.usage.seconds / resamples
    draws = bench.fusion.protocol["bootstrap"]["replicates"]
    alone = time_panelboot(program, bench.fusion, draws, repeats=bench.effort(7)).seconds
    log = (run.directory / "run.log").read_text(encoding="utf-8")
    *stages, whole = map(float, re.findall(r" in ([\d.]+) s$", log, re.MULTILINE))
    verify, start_up = (
        typical([program.call(*words) for _ in range(bench.effort(5))]).seconds
        for words in (("verify", run.directory), ("--version",))
    )
    table.heading(
        "The exact bootstrap",
        f"A whole `run --exact` on one core, the median of {bench.effort(3)}. SciPy shares nothing "
        f"between resamples, and {draws:,} draws next to nothing.",
        *("resamples", "time", "a resample", "against SciPy", f"against one of {draws:,} draws"),
        *("on disk", "memory"),
    )
    table.row(
        f"{resamples:,}",
        table.duration(run.usage.seconds),
        table.duration(each),
        table.times(bench.scipy.seconds / each),
        table.times(alone / each),
        table.megabytes(run.megabytes_on_disk),
        table.megabytes(run.usage.megabytes),
    )
    table.heading(
        "Rank 0's part of it",
        "Verifying and hashing are timed as `verify`, less a process's start-up. All that the log "
        "does not count in a stage is the rest.",
        *("work", "time", "equals the fits' on"),
    )
    checking = verify - start_up
    for name, seconds in (
        ("verifying and hashing, while the others fit", checking),
        ("planning, syncing and summarising, while they wait", whole - sum(stages)),
    ):
        table.row(name, table.duration(seconds), f"{(sum(stages) - checking) / seconds:,.0f} ranks")
