"""What would make a result misleading. One file for each check; all give the same kind of finding."""

from collections.abc import Sequence

from infodemic.quality.auditing import (
    boilerplate,
    conflicts,
    garbled,
    imbalance,
    overlap,
    repeats,
    shortcuts,
    wrong_labels,
)
from infodemic.quality.auditing.findings import SEVERITIES, Audited, Finding

_QUICK = (boilerplate, repeats, conflicts, shortcuts, imbalance, garbled)


def run_checks(files: Sequence[Audited], quick: bool = False) -> list[Finding]:
    """Return the findings, gravest first. `quick` leaves out the check that fits a model."""
    checks = _QUICK if quick else (*_QUICK, wrong_labels)
    files = _with_halves_joined(files)
    findings = [finding for file in files if file.texts for module in checks for finding in module.check(file)]
    return sorted([*findings, *overlap.check(files)], key=lambda finding: SEVERITIES.index(finding.severity))


def _with_halves_joined(files: Sequence[Audited]) -> list[Audited]:
    """Files of one class each, such as fake.csv and real.csv, are one labelled set."""
    halves = [file for file in files if len(set(file.labels) - {None}) == 1]
    labels = [label for file in halves for label in file.labels]
    if not {0, 1} <= set(labels):
        return list(files)
    texts = [text for file in halves for text in file.texts]
    rows = [f"{row} of {file.name}" for file in halves for row in file.rows]
    joined = Audited(" + ".join(file.name for file in halves), texts, labels, rows if len(rows) == len(texts) else ())
    return [*(file for file in files if file not in halves), joined]
