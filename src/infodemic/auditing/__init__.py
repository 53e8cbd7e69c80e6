"""What would make a result misleading. One file for each check; all give the same kind of finding."""

from collections.abc import Sequence

from infodemic.auditing import boilerplate, conflicts, garbled, imbalance, overlap, repeats, shortcuts, wrong_labels
from infodemic.auditing.findings import SEVERITIES, Audited, Finding

_QUICK = (boilerplate, repeats, conflicts, shortcuts, imbalance, garbled)


def run_checks(files: Sequence[Audited], quick: bool = False) -> list[Finding]:
    """Return the findings, gravest first. `quick` leaves out the check that fits a model."""
    checks = _QUICK if quick else (*_QUICK, wrong_labels)
    findings = [finding for file in files if file.texts for module in checks for finding in module.check(file)]
    return sorted([*findings, *overlap.check(files)], key=lambda finding: SEVERITIES.index(finding.severity))
