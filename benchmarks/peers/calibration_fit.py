"""One candidate of the calibration study, fitted by Newton's method."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .cohort import Cohort, Floats, Protocol, Rows
from .model import LOG_ALPHA_BOUNDS, nb2, standardise, year_effects

Structure = dict[str, Any]  # one of the protocol's `candidates`


class Candidate:
    def __init__(
        self, protocol: Protocol, cohort: Cohort, structure: Structure, family: str, training: Rows
    ) -> None:
        self.cohort, self.structure, self.training = cohort, structure, training
        factors, continuous = self._factors(training), self._continuous(training)
        continuous = standardise(continuous, continuous, training.weight)
        ridge = np.repeat(
            [0, protocol["ridge"]["factors"], protocol["ridge"]["continuous"]],
            [1, factors.shape[1] - 1, continuous.shape[1]],
        )
        self.x = np.hstack([factors, continuous])
        offset = np.log(training.of(cohort.exposure))
        problem = Problem(self.x, training.of(cohort.count), offset, ridge, family == "nb2")
        theta = problem.solve()
        self.beta = theta[:-1]
        self.alpha = float(np.exp(theta[-1])) if family == "nb2" else 0.0

    def predict(self, rows: Rows) -> Floats:
        """A later year has the controls of the last training year, and its own exposure."""
        known = Rows(rows.area, np.minimum(rows.year, self.training.year.max()), rows.weight)
        continuous = standardise(
            self._continuous(known), self._continuous(self.training), self.training.weight
        )
        x = np.hstack([self._factors(known), continuous])
        mu: Floats = rows.of(self.cohort.exposure) * np.exp(x @ self.beta)
        return mu

    def _factors(self, rows: Rows) -> Floats:
        regions = np.unique(self.cohort.region[self.training.area])
        in_region = self.cohort.region[rows.area, None] == regions[1:]
        return np.hstack(
            [np.ones((len(rows.area), 1)), in_region, year_effects(rows, self.training)]
        )

    def _continuous(self, rows: Rows) -> Floats:
        def centred(name: str) -> Floats:
            column = self.cohort.columns[name]
            return rows.of(column) - float(self.training.of(column).mean())

        names = np.char.lower(self.cohort.regions)[self.cohort.region[rows.area]]
        columns = [
            rows.of(self.cohort.columns[name]) for name in self.structure.get("controls", [])
        ]
        columns += [centred(name) ** 2 for name in self.structure.get("squares", [])]
        for name, regions in self.structure.get("regional_slopes", {}).items():
            columns += [centred(name) * (names == region.lower()) for region in regions]
        return np.reshape(columns, (len(columns), len(rows.area))).T


@dataclass(frozen=True)
class Problem:
    """The parameters are the coefficients, then log alpha, which Poisson leaves alone."""

    x: Floats
    y: Floats
    offset: Floats
    ridge: Floats
    dispersed: bool

    def solve(self) -> Floats:
        theta = np.zeros(self.x.shape[1] + 1)
        theta[0], theta[-1] = np.log(self.y.sum() / np.exp(self.offset).sum()), np.log(0.1)
        value, gradient, hessian = self._expand(theta)
        for _ in range(100):
            step = np.linalg.solve(hessian, gradient)
            step /= max(1, np.abs(step).max())
            for _ in range(30):
                trial = theta - step
                trial[-1] = np.clip(trial[-1], *LOG_ALPHA_BOUNDS)
                expansion = self._expand(trial)
                if expansion[0] <= value + 1e-12 * abs(value):
                    break
                step /= 2
            moved = np.abs(trial - theta).max()
            theta, (value, gradient, hessian) = trial, expansion
            if min(moved, np.abs(gradient).max() / len(self.y)) < 1e-8:
                return theta
        raise RuntimeError("Newton's method did not converge")

    def _expand(self, theta: Floats) -> tuple[float, Floats, Floats]:
        """The objective, its gradient, and a Hessian that leaves out the small cross terms."""
        beta, log_alpha = theta[:-1], theta[-1]
        eta = self.offset + self.x @ beta
        mu = np.exp(eta)
        gradient, hessian = np.zeros_like(theta), np.eye(len(theta))
        if self.dispersed:
            loss, by_eta, by_log_alpha = nb2(self.y, eta, log_alpha)
            alpha = np.exp(log_alpha)
            curvature = mu * (1 + alpha * self.y) / (1 + alpha * mu) ** 2
            gradient[-1] = by_log_alpha.sum()
            nearby = nb2(self.y, eta, log_alpha + 1e-3)[2].sum()
            hessian[-1, -1] = abs(nearby - gradient[-1]) / 1e-3
        else:
            loss, by_eta, curvature = mu - self.y * eta, mu - self.y, mu
        gradient[:-1] = by_eta @ self.x + self.ridge * beta
        hessian[:-1, :-1] = (self.x.T * curvature) @ self.x + np.diag(self.ridge)
        return float(loss.sum() + self.ridge @ beta**2 / 2), gradient, hessian
