"""The figures that the paper and the poster report, as (mean, standard error) unless said otherwise."""

from collections.abc import Iterable, Sequence
from hashlib import sha256

from modvr.core.parameters import Parameters
from modvr.core.protocol import Conventions
from modvr.core.trial import Trial

STUDY_DIGEST = "9d83afb02f48c416271fef28a890711f4414988e038924c4aac245f9facbe39d"

STUDY_ENDINGS = (".data", ".mat")

TABLE_2 = {
    "bayesian": [(53.87, 2.54), (53.37, 2.71), (59.86, 2.00), (51.09, 2.60)],
    "fixed-0.1": [(31.74, 0.88), (39.43, 1.18), (36.16, 0.75), (41.40, 0.88)],
    "fixed-0.5": [(21.46, 0.46), (36.04, 1.16), (34.20, 0.78), (39.14, 0.92)],
    "fixed-0.99": [(18.19, 0.32), (27.63, 1.41), (28.61, 0.93), (31.63, 1.08)],
    "binary-reward": [(17.66, 0.38), (27.66, 1.44), (29.97, 0.72), (29.80, 0.95)],
    "paper": [(17.94, 0.33), (27.39, 1.46), (26.98, 0.80), (27.65, 1.02)],
}
"""Angular differences in tasks 1 to 4."""

TABLE_1 = {
    ("synthesised", "reward"): [(0.177, 0.018), (0.415, 0.028), (0.408, 0.021)],
    ("task 4", "reward"): [(0.180, 0.017), (0.422, 0.029), (0.398, 0.031)],
    ("synthesised", "discount"): [(0.773, 0.017), (0.689, 0.015), (0.928, 0.006)],
    ("task 4", "discount"): [(0.768, 0.009), (0.679, 0.019), (0.936, 0.006)],
}
"""For target, obstacle and path."""

ANOVA_F = {
    "1": [6.53, 5.60, 4.57],
    "2": [8.09, 12.11, 12.12],
    "3": [7.65, 5.91, 3.17],
    "4": [21.38, 5.03, 7.20],
}
"""By task, for target, obstacle and path."""

TRUTHS = {
    "six modules": Parameters.of(
        **{
            str(i + 1): pair
            for i, pair in enumerate([(5, 0.7), (10, 0.6), (15, 0.5), (-5, 0.3), (-10, 0.2), (-15, 0.1)])
        }
    ),
    "nice driver": Parameters.of(car=(-10, 0.2), road=(-2, 0.1), target=(5, 0.8)),
    "aggressive driver": Parameters.of(car=(5, 0.4), road=(-2, 0.1), target=(10, 0.9)),
}
ESTIMATES = {
    "six modules": {
        "reward": [5.00, 9.94, 15.02, -4.97, -10.03, -14.85],
        "discount": [0.7, 0.6, 0.5, 0.3, 0.2, 0.1],
    },
    "nice driver": {"reward": [-11.165, -2.022, 5.216], "discount": [0.181, 0.095, 0.806]},
    "aggressive driver": {"reward": [5.037, -2.013, 9.518], "discount": [0.403, 0.104, 0.889]},
}
"""The published mean estimates of `TRUTHS`."""


def digest(trials: Iterable[Trial]) -> str:
    return sha256(
        repr(sorted((str(one.subject), str(one.task), one.fingerprint.hex()) for one in trials)).encode()
    ).hexdigest()


def is_published_study(trials: Iterable[Trial]) -> bool:
    """Whether these are the paper's 448 walks, no more and no fewer, in whatever files."""
    return digest(trials) == STUDY_DIGEST


def conventions_for(trials: Sequence[Trial]) -> Conventions:
    """Those under which to make the paper's tables. The published ones suit only the study's own trials."""
    in_its_files = all(trial.path and trial.path.suffix.casefold() in STUDY_ENDINGS for trial in trials)
    return Conventions.PUBLISHED if in_its_files or is_published_study(trials) else Conventions.STANDARD
