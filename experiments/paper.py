"""The figures that Cicalese, Filho, Laber and Molinaro (ICML 2020) report, in percent."""

from typing import NamedTuple

PERCENT_PRUNED = 38
"""Appendix F's mean over 35 settings of 10 classes."""

TABLE_1 = {
    "forest": {"agno": (10.1, 14.7, 20.6), "nit": (14.7, 30.4, 59.9)},
    "lgbm": {"agno": (2.8, 5.7, 8.9), "nit": (3.4, 7.8, 28.0)},
}
"""The rows needed for 90, 95 and 99% of full accuracy, averaged over twelve data sets."""

AVILA_ROWS = 10_430
"""The paper used only Avila's training part, which comes first."""


class Reported(NamedTuple):
    """The rows needed for 99%, over 30 runs."""

    mean: float
    sd: float


# Tables 2 and 3: A_agno and NIT with the forest, then with LightGBM.
_TABLES = {
    "avila": ((25.5, 0.8), (74.4, 3.1), (1.1, 0.0), (1.1, 0.0)),
    "bank_marketing": ((22.4, 0.3), (89.2, 0.7), (12.7, 1.4), (27.1, 2.3)),
    "car": ((24.0, 1.0), (77.7, 4.8), (14.3, 0.6), (47.1, 4.0)),
    "credit_card": ((54.0, 0.4), (94.0, 0.4), (26.3, 4.3), (16.7, 1.6)),
    "crowdsourced": ((19.5, 0.5), (82.4, 1.8), (8.7, 0.2), (74.8, 2.4)),
    "electrical_grid": ((1.1, 0.0), (2.1, 0.6), (1.0, 0.0), (1.0, 0.0)),
    "firm_teacher": ((52.7, 0.7), (95.3, 0.6), (25.7, 1.1), (64.7, 4.2)),
    "htru": ((7.1, 0.2), (46.6, 2.5), (5.5, 0.3), (19.5, 3.2)),
    "mnist": ((23.5, 0.4), (82.1, 0.7), (6.3, 0.1), (62.6, 1.2)),
    "mushroom": ((1.2, 0.1), (4.4, 1.7), (1.1, 0.1), (4.5, 1.4)),
    "nursery": ((13.2, 0.5), (59.1, 2.6), (2.7, 0.2), (9.7, 1.0)),
    "sensorless_drive": ((3.0, 0.1), (11.5, 1.1), (1.7, 0.1), (7.5, 0.7)),
}
_OTHER_NAMES = {
    "crowdsourced_mapping": "crowdsourced",
    "electrical_grid_with_stab": "electrical_grid",
    "htru2": "htru",
    "sensorless_drive_diagnosis": "sensorless_drive",
}
DATASETS = tuple(_TABLES)


def paper_name(name: str) -> str | None:
    """Which of the paper's data sets a file of this name holds, if any."""
    known = _OTHER_NAMES.get(name.lower(), name.lower())
    return known if known in _TABLES else None


def reported(name: str, learner: str, teacher: str) -> Reported | None:
    """The entry of Table 2 or 3."""
    if (known := paper_name(name)) is None:
        return None
    return Reported(*_TABLES[known][2 * (learner == "lgbm") + (teacher == "nit")])
