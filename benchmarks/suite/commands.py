"""Every command as a whole process."""

from statistics import median

from . import table
from .bench import FUSION, Bench

LARGE = 33_000  # areas


def commands(bench: Bench) -> None:
    program, case = bench.program, bench.fusion
    repeats = bench.effort(3)
    table.heading(
        "Whole commands",
        f"The fusion study on one core; medians of {repeats}, with the files in the page cache.",
        *("command", "time", "memory"),
    )

    def timed(name: str, *arguments: object, ranks: int | None = None, status: int = 0) -> None:
        usages = [program.call(*arguments, ranks=ranks, status=status) for _ in range(repeats)]
        seconds, megabytes = map(median, zip(*usages, strict=True))
        table.row(name, table.duration(seconds), table.megabytes(megabytes))

    study = case.protocol_file, "--data", case.panel
    timed("`--version`", "--version")
    timed("`simulate`", "simulate", "--out", program.scratch / "timed.csv")
    timed("`check`", "check", *study)
    # The registered protocol expects 133 areas, so it reads this panel to the end and refuses it.
    large = program.simulate(LARGE)
    size = table.megabytes(large.stat().st_size / 1e6)
    timed(f"reading {LARGE:,} areas, {size}", "check", FUSION, "--data", large, status=2)

    point, registered = (
        program.run(case, *options, repeats=repeats) for options in (["--replicates", 1], [])
    )
    for name, run in {
        "the point fits and one replicate": point,
        "as registered": registered,
    }.items():
        seconds, megabytes = run.usage
        table.row(f"`run`, {name}", table.duration(seconds), table.megabytes(megabytes))
    out, year = registered.directory, case.protocol["years"]["last"]
    timed("`run` again, on 2 ranks: MPI's start-up", "run", *study, "--out", out, ranks=2)
    timed("`replay`", "replay", out, "--replicate", 0)
    timed("`predict`", "predict", out, "--data", case.panel, "--year", year)

    for kind, options, finished in (
        ("registered", [], registered),
        ("exact", ["--exact"], bench.exact),
    ):
        if finished:
            out = finished.directory
            timed(f"`run` again, on a finished {kind} run", "run", *study, "--out", out, *options)
            for command in ("report", "status", "verify"):
                timed(f"`{command}` of it", command, out)
