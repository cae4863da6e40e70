"""Every command as a whole process, on a small panel and a large one."""

import shutil
from collections.abc import Iterator

from . import table
from .bench import CALIBRATION, FUSION, Bench
from .program import Case, Usage, typical

REPLICATES = 9
LATER_YEAR = 2025
REGRESSION = {
    "study": "regression",
    "columns": {"cluster": "region", "count": "collisions", "exposure": "motor_miles"},
    "terms": ["log_flow", "van_share"],
    "fixed_effects": ["code", "year"],
    "bootstrap": {"seed": 1, "replicates": 199},
}
# Each is given a protocol, a panel and a directory.
FROM_A_FRAME = {
    "Python": (
        "-c",
        "import sys, pandas, panelboot\n"
        "panelboot.run(sys.argv[1], pandas.read_csv(sys.argv[2]), sys.argv[3])",
    ),
    "R": ("-e", "w <- commandArgs(TRUE); r <- panelboot::run(w[1], read.csv(w[2]), w[3])"),
}


def usages(bench: Bench, areas: int, repeats: int) -> Iterator[tuple[str, Usage]]:
    program, panel = bench.program, bench.program.simulate(areas)
    fresh = program.scratch / "fresh"

    def timed(*command: object) -> Usage:
        each = []
        for _ in range(repeats):
            shutil.rmtree(fresh, ignore_errors=True)
            each.append(program.measure(*command))
        return typical(each)

    def ours(*arguments: object) -> Usage:
        return timed(program.build / "panelboot", *arguments)

    def study(name: str, case: Case, effect: str) -> Iterator[tuple[str, Usage]]:
        inputs = case.protocol_file, "--data", panel
        yield f"{name}: `check`", ours("check", *inputs)
        run = program.run(case, repeats=repeats)
        out = run.directory
        yield "`run`", run.usage
        yield "`run`, once finished", ours("run", *inputs, "--out", out)
        for command in ("status", "verify", "report"):
            yield f"`{command}`", ours(command, out)
        yield "`compare`", ours("compare", out, out)
        yield "`replay`", ours("replay", out, "--replicate", 0)
        if effect:
            later = out, "--data", panel, "--year", LATER_YEAR
            yield "`predict`", ours("predict", *later)
            yield "`confirm`", ours("confirm", *later, "--out", fresh)
            yield "`power`", ours("power", *inputs, "--out", fresh, "--simulations", 1, effect)
        shutil.rmtree(out)

    yield "`simulate`", ours("simulate", "--out", fresh / "panel.csv", "--areas", areas)
    fusion = Case(FUSION, panel).protocol
    fusion["years"]["last"] = LATER_YEAR - 1
    fusion["assessment_years"] = list(range(LATER_YEAR - 3, LATER_YEAR))
    fusion["bootstrap"]["replicates"] = REPLICATES
    yield from study("fusion", bench.write_case(fusion, panel), "--step=income:3=0.25")
    calibration = bench.write_case(Case(CALIBRATION, panel).protocol, panel)
    yield from study("calibration", calibration, "--drift=1")
    regression = bench.write_case(REGRESSION, panel)
    yield from study("regression", regression, "")
    for language, script in FROM_A_FRAME.items():
        command = *program.with_packages(language), *script, regression.protocol_file, panel, fresh
        yield f"`run` on a data frame, in {language}", timed(*command)


def section(bench: Bench) -> None:
    small, large = 133, bench.effort(33_000)
    table.heading(
        "Whole commands",
        "On one core, with panels from `simulate` in the page cache. The fusion study has "
        f"{REPLICATES} replicates of each scheme, and `power` simulates one study. Python and R "
        "start, read the panel, run the regression and load its results.",
        *("command", f"{small} areas", "memory", f"{large:,} areas", "memory"),
    )
    both = zip(usages(bench, small, bench.effort(5)), usages(bench, large, 1), strict=True)
    for (name, of_small), (_, of_large) in both:
        cells = [
            (table.duration(usage.seconds), table.megabytes(usage.megabytes))
            for usage in (of_small, of_large)
        ]
        table.row(name, *cells[0], *cells[1])
