"""The exact bootstrap on more ranks: the time on two, and the work that many repeat."""

import hashlib
import shutil
from collections import defaultdict

from . import table
from .bench import Bench
from .program import Usage, typical


def section(bench: Bench) -> None:
    program, case = bench.program, bench.fusion
    work = ["--exact"] if bench.exact else ["--replicates", str(bench.effort(10_000))]
    table.heading(
        "More ranks",
        f"Whole `run {' '.join(work)}` commands on {len(program.cores)} cores, which must all give "
        "the same `results.h5`. One rank and two take turns, and give their medians. The work is "
        "the processor time of all ranks, less that of a run of one replicate on as many. With "
        "more ranks than cores it includes their waiting and their loss of cache, so it is an "
        "upper bound on what they repeat.",
        *("ranks", "time", "against one rank", "work", "against one rank's", "memory a rank"),
    )
    usages: dict[int, list[Usage]] = defaultdict(list)
    hashes = set()
    for ranks in [1, 2] if bench.quick else [1, 2] * 5 + [8, 64]:
        run = program.run(case, *work, ranks=ranks if ranks > 1 else None)
        usages[ranks].append(run.usage)
        with (run.directory / "results.h5").open("rb") as archive:
            hashes.add(hashlib.file_digest(archive, "sha256").digest())
        shutil.rmtree(run.directory)
    if len(hashes) > 1:
        bench.disagreements.append("results.h5 depends on the number of ranks")

    works = []
    for ranks, each in usages.items():
        usage = typical(each)
        start_up = program.run(case, "--replicates", 1, ranks=ranks if ranks > 1 else None)
        works.append(usage.cpu_seconds - start_up.usage.cpu_seconds)
        table.row(
            ranks,
            table.duration(usage.seconds),
            table.times(typical(usages[1]).seconds / usage.seconds),
            table.duration(works[-1]),
            table.times(works[-1] / works[0]),
            table.megabytes(usage.megabytes),
        )
