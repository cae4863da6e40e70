"""panelboot, called and timed through its command line."""

import csv
import json
import os
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from peers.cohort import Protocol


@dataclass(frozen=True)
class Case:
    protocol_file: Path
    panel: Path

    @property
    def protocol(self) -> Protocol:
        protocol: Protocol = json.loads(self.protocol_file.read_text(encoding="utf-8"))
        return protocol


@dataclass(frozen=True)
class Usage:
    seconds: float  # of the whole process, by the wall clock
    megabytes: float  # the peak resident memory of the largest rank


@dataclass(frozen=True)
class Run:
    usage: Usage
    directory: Path

    def replicates(self) -> list[dict[str, str]]:
        with (self.directory / "replicates.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))


@dataclass(frozen=True)
class Program:
    """A lone process inherits this process's one core; ranks under mpirun have all of `cores`."""

    executable: Path
    scratch: Path
    cores: set[int]

    def call(self, *arguments: object, ranks: int | None = None) -> Usage:
        launcher = []
        if ranks:
            launcher = [
                "taskset",
                "-c",
                ",".join(map(str, self.cores)),
                "mpirun",
                "-np",
                str(ranks),
            ]
        peaks = self.scratch / "peaks"
        peaks.unlink(missing_ok=True)
        measured = ["time", "--append", f"--output={peaks}", "--format=%M", self.executable]
        command = [str(word) for word in (*launcher, *measured, *arguments)]
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True, text=True)
        seconds = time.perf_counter() - start
        return Usage(seconds, max(map(int, peaks.read_text().split())) * 1024 / 1e6)

    def run(self, case: Case, *options: object, ranks: int | None = None, repeats: int = 1) -> Run:
        """A study from nothing to its report; the median time of `repeats`."""
        out = Path(tempfile.mkdtemp(dir=self.scratch))
        usages = []
        for _ in range(repeats):
            shutil.rmtree(out)
            os.sync()  # so that this run does not wait for the writes of the last
            arguments = ["run", case.protocol_file, "--data", case.panel, "--out", out, *options]
            usages.append(self.call(*arguments, ranks=ranks))
        seconds = median(usage.seconds for usage in usages)
        return Run(Usage(seconds, max(usage.megabytes for usage in usages)), out)
