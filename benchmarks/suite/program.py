"""panelboot, called and timed through its command line."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from reference.cohort import Protocol, Summary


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
    cpu_seconds: float = 0  # of all ranks together


def typical(usages: list[Usage]) -> Usage:
    """The median time, and the most memory."""
    return Usage(
        median(each.seconds for each in usages),
        max(each.megabytes for each in usages),
        median(each.cpu_seconds for each in usages),
    )


@dataclass(frozen=True)
class Run:
    usage: Usage
    directory: Path

    @property
    def megabytes_on_disk(self) -> float:
        return sum(file.stat().st_size for file in self.directory.rglob("*")) / 1e6

    def summary(self) -> Summary:
        summary: Summary = json.loads((self.directory / "summary.json").read_text(encoding="utf-8"))
        return summary


@dataclass(frozen=True)
class Program:
    """A lone process inherits this process's one core; ranks under mpirun have all of `cores`."""

    build: Path
    scratch: Path
    cores: set[int]

    def launcher(self, ranks: int) -> list[object]:
        cores = ",".join(map(str, self.cores))
        mpirun = ["mpirun", "--oversubscribe", "--bind-to", "none", "-np", ranks]
        return ["taskset", "--cpu-list", cores, *mpirun]

    def call(self, *arguments: object, ranks: int | None = None, status: int = 0) -> Usage:
        return self.measure(self.build / "panelboot", *arguments, ranks=ranks, status=status)

    def measure(self, *command: object, ranks: int | None = None, status: int = 0) -> Usage:
        peaks = self.scratch / "peaks"
        peaks.unlink(missing_ok=True)
        timer = ["time", "--quiet", "--append", f"--output={peaks}", "--format=%M %U %S"]
        launcher = self.launcher(ranks) if ranks else []
        start = time.perf_counter()
        output_of(*launcher, *timer, *command, status=status)
        seconds = time.perf_counter() - start
        numbers = [float(word) for word in peaks.read_text().split()]
        return Usage(seconds, max(numbers[::3]) * 1024 / 1e6, sum(numbers[1::3] + numbers[2::3]))

    def with_packages(self, language: str) -> list[object]:
        """The start of a command that runs Python or R with our package."""
        peers, root = Path(sys.executable).parent, Path(__file__).parents[2]
        if language == "R" and not (self.scratch / "panelboot").exists():
            output_of(peers / "R", "CMD", "INSTALL", f"--library={self.scratch}", root / "r")
        return [
            *("env", f"PANELBOOT={self.build / 'panelboot'}", f"R_LIBS={self.scratch}"),
            *(f"PYTHONPATH={root / 'python'}", f"PATH={os.environ['PATH']}:{peers}"),
            peers / "Rscript" if language == "R" else sys.executable,
        ]

    def write_case(self, protocol: Protocol, panel: Path) -> Case:
        file = Path(tempfile.mkdtemp(dir=self.scratch)) / f"{protocol['study']}.json"
        file.write_text(json.dumps(protocol))
        return Case(file, panel)

    def simulate(self, areas: int = 133) -> Path:
        panel = self.scratch / f"simulated-{areas}.csv"
        if not panel.exists():
            self.call("simulate", "--out", panel, "--areas", areas)
        return panel

    def run(self, case: Case, *options: object, ranks: int | None = None, repeats: int = 1) -> Run:
        """A study from nothing to its report; the median time of `repeats`."""
        out = Path(tempfile.mkdtemp(dir=self.scratch))
        usages = []
        for _ in range(repeats):
            shutil.rmtree(out)
            os.sync()  # so that this run does not wait for the writes of the last
            arguments = ["run", case.protocol_file, "--data", case.panel, "--out", out, *options]
            usages.append(self.call(*arguments, ranks=ranks))
        return Run(typical(usages), out)


def output_of(*command: object, text: str = "", status: int = 0) -> str:
    """What a command prints when it reads `text`."""
    words = [str(word) for word in command]
    process = subprocess.run(words, input=text, capture_output=True, text=True)
    if process.returncode != status:
        raise subprocess.CalledProcessError(process.returncode, words, stderr=process.stderr)
    return process.stdout
