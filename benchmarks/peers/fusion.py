"""One bootstrap replicate of the fusion study: every temporal fold, tuned and assessed."""

from dataclasses import dataclass

import numpy as np

from .cohort import Cohort, Floats, Ints, Protocol, Rows
from .fusion_design import Design, FoldFailure
from .fusion_path import FusionPath
from .fusion_solver import Fit
from .model import deviance

MODELS = ("B", "C-linear", "C-smooth", "DE", "Q", "F")


@dataclass(frozen=True)
class Result:
    deviances: dict[str, float]  # by model
    ratios: list[float]  # selected, by fold


def draws(protocol: Protocol, cohort: Cohort, replicates: int) -> Ints:
    regions = len(cohort.regions)
    generator = np.random.default_rng(protocol["bootstrap"]["seed"])
    return generator.integers(0, regions, size=(replicates, regions))


def replicate(protocol: Protocol, cohort: Cohort, draw: Ints) -> Result | None:
    """None if a fold fails."""
    copies = np.bincount(draw, minlength=len(cohort.regions))[cohort.region].astype(float)
    first = protocol["years"]["first"]
    try:
        folds = [
            fold(protocol, cohort, copies, range(first, year), cohort.rows(copies, [year]))
            for year in protocol["assessment_years"]
        ]
    except FoldFailure:
        return None
    pooled = {model: sum(each.deviances[model] for each in folds) for model in MODELS}
    return Result(pooled, [ratio for each in folds for ratio in each.ratios])


def fold(protocol: Protocol, cohort: Cohort, copies: Floats, years: range, held: Rows) -> Result:
    inner_deviance, inner_converged = tune(protocol, cohort, copies, years)
    design = Design(protocol, cohort, cohort.rows(copies, years))
    path = FusionPath(design)
    eligible = np.flatnonzero(
        [
            converged and fit.converged and supported(path, fit)
            for converged, fit in zip(inner_converged, path.fits, strict=True)
        ]
    )
    if not eligible.size:
        raise FoldFailure("no ratio is eligible")
    limit = (1 + protocol["tuning"]["tolerance"]) * inner_deviance[eligible].min()
    selected = eligible[inner_deviance[eligible] <= limit][0]

    x = path.columns(held)
    models = {"B": (path.fits[0], x), "DE": (path.fits[-1], x), "F": (path.fits[selected], x)}
    for name, terms in {
        "C-linear": design.linear,
        "C-smooth": design.smooth,
        "Q": path.pairs,
    }.items():
        fit = path.fit_comparator(terms(design.training))
        models[name] = fit, np.hstack([design.baseline(held), terms(held)])
    if not all(fit.converged for fit, _ in models.values()):
        raise FoldFailure("a comparator did not converge")
    deviances = {name: assess(cohort, held, *model) for name, model in models.items()}
    return Result(deviances, [protocol["penalty"]["ratios"][selected]])


def tune(
    protocol: Protocol, cohort: Cohort, copies: Floats, years: range
) -> tuple[Floats, list[bool]]:
    """Each ratio's inner deviance, and whether all its inner fits converged."""
    regions = np.unique(cohort.region[copies > 0])
    if len(regions) < 2:
        raise FoldFailure("tuning needs two regions")
    blocks = min(protocol["tuning"]["blocks"], len(regions))
    deviances, converged = [], []
    for block in range(blocks):
        inside = np.isin(cohort.region, regions[block::blocks])
        path = FusionPath(Design(protocol, cohort, cohort.rows(copies * ~inside, years)))
        held = cohort.rows(copies * inside, [years[-1]])
        x = path.columns(held)
        deviances.append([assess(cohort, held, fit, x) for fit in path.fits])
        converged.append([fit.converged for fit in path.fits])
    return np.sum(deviances, axis=0), list(np.all(converged, axis=0))


def supported(path: FusionPath, fit: Fit) -> bool:
    """Whether each run of fused bands has enough distinct areas and events in every vintage."""
    protocol, rows = path.design.protocol, path.design.training
    y = rows.of(path.design.cohort.count)
    kept = np.abs(path.differences(fit)) > protocol["penalty"]["fusion_threshold"]
    for feature, bands, boundaries in zip(protocol["features"], path.bands.T, kept, strict=True):
        run = np.r_[0, np.cumsum(boundaries)][bands]
        vintages = path.design.vintages(feature, rows)
        for vintage in np.unique(vintages):
            here = np.flatnonzero(vintages == vintage)
            distinct = here[np.unique(rows.area[here], return_index=True)[1]]
            areas = np.bincount(run[distinct], minlength=boundaries.sum() + 1)
            events = np.bincount(run[here], y[here], minlength=len(areas))
            if (
                areas.min() < protocol["support"]["areas"]
                or events.min() < protocol["support"]["count"]
            ):
                return False
    return True


def assess(cohort: Cohort, rows: Rows, fit: Fit, x: Floats) -> float:
    mu = rows.of(cohort.exposure) * np.exp(x @ fit.beta)
    return deviance(rows.of(cohort.count), mu, rows.weight)
