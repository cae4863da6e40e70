"""Simulated panels and their protocols, in shapes that the registered study does not have."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from peers.cohort import Floats, Protocol

HISTORY_YEARS = 3


@dataclass(frozen=True)
class Shape:
    """The defaults are the registered study's sizes."""

    areas: int = 133
    regions: int = 9
    features: int = 3
    bands: int = 10
    controls: int = 6
    mean_count: float = 500
    alpha: float = 0.02

    def protocol(self, registered: Protocol) -> Protocol:
        """The registered settings, on this shape's columns."""
        return registered | {
            "columns": {role: role for role in ("area", "region", "year", "count", "exposure")},
            "exposure_unit": 1,
            "baseline": registered["baseline"]
            | {"controls": self._names("control", self.controls)},
            "features": [{"column": name} for name in self._names("feature", self.features)],
            "bands": {"count": self.bands, "reference": (self.bands + 1) // 2},
            "gates": registered["gates"] | {"improving_regions": (self.regions + 1) // 2},
        }

    def simulate(self, registered: Protocol, panel: Path) -> None:
        """Features are correlated, as measures of deprivation are; the first has a step effect."""
        random = np.random.default_rng(1)
        years = np.arange(
            registered["years"]["first"] - HISTORY_YEARS, registered["years"]["last"] + 1
        )
        area, year = np.repeat(np.arange(self.areas), len(years)), np.tile(years, self.areas)

        def by_area(columns: int) -> Floats:
            return random.normal(size=(self.areas, columns))[area]

        features = by_area(1) + 0.5 * by_area(self.features)
        controls = by_area(self.controls) + 0.2 * random.normal(size=(len(area), self.controls))
        exposure = np.exp(0.6 * by_area(1)[:, 0])
        log_rate = (
            0.2 * (features[:, 0] > 0.5) + 0.3 * controls.mean(axis=1) - 0.02 * (year - years[0])
        )
        mu = exposure * np.exp(log_rate)
        mu *= self.mean_count / mu.mean()
        count = random.poisson(mu * random.gamma(1 / self.alpha, self.alpha, len(mu)))

        columns = {
            "area": [f"A{index:05}" for index in area],
            "region": [f"R{index % self.regions:02}" for index in area],
            "year": year,
            "count": count,
            "exposure": exposure,
            **dict(zip(self._names("feature", self.features), features.T, strict=True)),
            **dict(zip(self._names("control", self.controls), controls.T, strict=True)),
        }
        with panel.open("w", newline="") as file:
            csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])

    @staticmethod
    def _names(stem: str, count: int) -> list[str]:
        return [f"{stem}_{index + 1}" for index in range(count)]
