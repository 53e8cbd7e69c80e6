"""What would make a result misleading. Every check gives the same kind of finding."""

from collections.abc import Sequence

from infodemic.quality.auditing import labels, shortcuts, texts
from infodemic.quality.auditing.findings import SEVERITIES, Audited, Finding

_QUICK = (texts.boilerplate, texts.repeats, labels.conflicts, shortcuts.check, labels.imbalance, texts.garbled)


def run_checks(files: Sequence[Audited], quick: bool = False) -> list[Finding]:
    """Return the findings, gravest first. `quick` leaves out the check that fits a model."""
    checks = _QUICK if quick else (*_QUICK, labels.wrong_labels)
    files = _with_halves_joined(files)
    findings = [finding for file in files if file.texts for check in checks for finding in check(file)]
    return sorted([*findings, *texts.overlap(files)], key=lambda finding: SEVERITIES.index(finding.severity))


def _with_halves_joined(files: Sequence[Audited]) -> list[Audited]:
    """Files of one class each, such as fake.csv and real.csv, are one labelled set."""
    halves = [file for file in files if len(set(file.labels) - {None}) == 1]
    both = [label for file in halves for label in file.labels]
    if not {0, 1} <= set(both):
        return list(files)
    posts = [text for file in halves for text in file.texts]
    rows = [f"{row} of {file.name}" for file in halves for row in file.rows]
    joined = Audited(" + ".join(file.name for file in halves), posts, both, rows if len(rows) == len(posts) else ())
    return [*(file for file in files if file not in halves), joined]
