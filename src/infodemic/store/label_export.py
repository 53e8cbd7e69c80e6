"""Every day's labels as a file that `--labels` reads."""

from infodemic.records.cells import Column
from infodemic.records.table import Table
from infodemic.store.pool import Pool
from infodemic.store.tally import Label, Tally


def export_table(tally: Tally, pool: Pool) -> Table:
    labels = tally.labels(pool)
    columns: dict[str, Column] = {
        "id": [label.post_id for label in labels],
        "text": [label.text for label in labels],
        "label": [label.verdict for label in labels],
        "sampled": [int(label.sampled) for label in labels],
        "reviewers": [", ".join(answer.reviewer for answer in label.answers) for label in labels],
        "time": [max((answer.time for answer in label.answers), default="") for label in labels],
        "how": [_how(label) for label in labels],
    }
    return Table(list(columns), list(columns.values()))


def _how(label: Label) -> str:
    kinds = {answer.kind for answer in label.answers}
    if "settled" in kinds:
        return "settled"
    if "post" in kinds:
        return "answered"
    return kinds.pop() if kinds else "inherited"
