"""What both studies share: the NB2 likelihood, scaling, year effects and the deviance."""

import numpy as np
from scipy.special import digamma, gammaln, xlogy

from .cohort import Floats, Rows

LOG_ALPHA_BOUNDS = (np.log(1e-8), np.log(100))
CONVERGED = 1e-4  # the largest projected gradient of a converged fit


def nb2(y: Floats, eta: Floats, log_alpha: float) -> tuple[Floats, Floats, Floats]:
    """Each row's negative log likelihood less log(y!), and its slopes in eta and log alpha."""
    size = np.exp(-log_alpha)
    total = y + size
    if size < 1e3:
        gammas = gammaln(total) - gammaln(size) + y * log_alpha
        digammas = digamma(total) - digamma(size)
    else:  # Near the Poisson limit those differences cancel, so use Stirling's series.
        log_ratio = np.log1p(y / size)
        gap = y / (size * total)
        gammas = (total - 0.5) * log_ratio - y - gap / 12
        digammas = log_ratio + gap / 2 + gap * (1 / size + 1 / total) / 12
    mu = np.exp(eta)
    log_inflation = np.log1p(mu / size)
    by_eta = size * (mu - y) / (mu + size)
    by_log_alpha = size * (digammas - log_inflation) + by_eta
    return total * log_inflation - y * eta - gammas, by_eta, by_log_alpha


def standardise(x: Floats, training: Floats, weight: Floats) -> Floats:
    """Scales the columns of x as in training, and drops those that are constant there."""
    varies = np.ptp(training, axis=0) > 0
    mean = np.average(training[:, varies], axis=0, weights=weight)
    variance = np.average((training[:, varies] - mean) ** 2, axis=0, weights=weight)
    scaled: Floats = (x[:, varies] - mean) / np.sqrt(variance)
    return scaled


def year_effects(rows: Rows, training: Rows) -> Floats:
    years = np.unique(training.year)
    indicators: Floats = (np.minimum(rows.year, years[-1])[:, None] == years[1:]) * 1.0
    return indicators


def deviance(y: Floats, mu: Floats, weight: Floats) -> float:
    return float(2 * weight @ (xlogy(y, y / mu) - (y - mu)))
