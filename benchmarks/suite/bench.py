"""What the sections share: the cases, measurements that several need, and the disagreements."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from math import comb
from pathlib import Path

from peers.cohort import Protocol
from peers.fusion_design import read_fusion_cohort

from .program import Case, Program, Run
from .replicate import Timing, time_scipy

PROTOCOLS = Path(__file__).parents[2] / "protocols"
FUSION = PROTOCOLS / "social-deciles-fusion-v3.json"
CALIBRATION = PROTOCOLS / "phase5-v1.json"
SCIPY_REPLICATES = 20
MOST_EXACT_REGIONS = 10  # beyond which the exact bootstrap takes minutes


@dataclass
class Bench:
    program: Program
    fit_benchmark: Path
    fusion: Case
    calibration: Case
    disagreements: list[str] = field(default_factory=list)

    @cached_property
    def scipy(self) -> Timing:
        return time_scipy(self.fusion, SCIPY_REPLICATES)

    @cached_property
    def exact(self) -> tuple[int, Run] | None:
        """The number of distinct resamples and their run, unless they are too many."""
        regions = len(read_fusion_cohort(self.fusion.protocol, self.fusion.panel).regions)
        if regions > MOST_EXACT_REGIONS:
            return None
        return comb(2 * regions - 1, regions), self.program.run(self.fusion, "--exact")

    def checked(self, what: str, difference: float, tolerance: float) -> str:
        """A table's cell for a relative difference; one beyond the tolerance fails the command."""
        if difference <= tolerance:
            return f"{difference:.0e}"
        self.disagreements.append(f"{what}: {difference:.1e}, tolerance {tolerance:.0e}")
        return f"**{difference:.0e}**"

    def write_case(self, name: str, protocol: Protocol, panel: Path) -> Case:
        """The protocol, for a cohort of any size."""
        file = self.program.scratch / f"{name}.json"
        file.write_text(json.dumps({k: v for k, v in protocol.items() if k != "expected_areas"}))
        return Case(file, panel)
