"""Growth: with the areas of a panel, and with the ranks of a run."""

from . import table
from .bench import CALIBRATION, FUSION, Bench
from .program import Case, output_of
from .replicate import SHORT_RUN, time_panelboot

REPLICATES = {133: 1000, 1330: 200, 33_000: 16}  # by areas
MOST_MEGABYTES = 300


def areas(bench: Bench) -> None:
    program = bench.program
    table.heading(
        "More areas",
        "The registered protocols on simulated panels. A replicate is timed on one core, and a row "
        "is one area in one study year. Memory is the peak of the larger of two ranks. The "
        "calibration study is a whole command on one core.",
        *("areas", "replicates", "a replicate", "a row", "speed per row", "target"),
        *("memory", "target", "calibration", "its memory"),
    )
    row_seconds = []
    for count, most in REPLICATES.items():
        panel, replicates = program.simulate(count), bench.effort(most, SHORT_RUN + 2)
        fusion, calibration = (
            bench.write_case(Case(file, panel).protocol, panel) for file in (FUSION, CALIBRATION)
        )
        years = fusion.protocol["years"]
        seconds = time_panelboot(program, fusion, replicates, repeats=1).seconds
        row_seconds.append(seconds / (count * (years["last"] - years["first"] + 1)))
        megabytes = program.run(fusion, "--replicates", 4, ranks=2).usage.megabytes
        assessment = program.run(calibration).usage
        table.row(
            f"{count:,}",
            f"{replicates:,}",
            table.duration(seconds),
            table.duration(row_seconds[-1]),
            *(table.against(row_seconds[0] / row_seconds[-1], 1) if row_seconds[1:] else ("", "")),
            table.megabytes(megabytes),
            table.target(table.megabytes(MOST_MEGABYTES), megabytes <= MOST_MEGABYTES),
            table.duration(assessment.seconds),
            table.megabytes(assessment.megabytes),
        )


def scale(bench: Bench) -> None:
    program = bench.program
    report = output_of(
        *program.launcher(64), program.build / "benchmarks" / "scale", program.scratch / "scale.h5"
    )
    print(f"\n## Many ranks\n\n```\n{report}```")
