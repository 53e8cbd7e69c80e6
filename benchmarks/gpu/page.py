"""The page, from the stored rows."""

from pathlib import Path

from benchmarks.context import Context
from benchmarks.gpu import checks
from benchmarks.gpu.protocol import EPOCHS
from benchmarks.store import Row
from benchmarks.tables import figure, machines, select, table, write_page
from infodemic.errors import InfodemicError

_RACES = {
    "scoring_speed": "embedding, beside sentence-transformers",
    "training_speed": "training, beside the Transformers Trainer",
}


def write(context: Context, rows: list[Row]) -> Path:
    made = select(rows, experiment="detecting") + select(rows, experiment="cleansing")
    write_page(
        path := context.out / "gpu.md",
        "# The check of a GPU",
        f"""Made by `python -m benchmarks gpu --out FOLDER`, in {sum(row["seconds"] for row in rows) / 60:.1f} minutes.
Hardware: {machines(rows)}.

The posts are the package's model-written examples: {checks.SOURCE_POSTS:,} in the source and {checks.TARGET_POSTS} in
the target, with no labels. Fine-tuning has {EPOCHS} epochs a stage and seed 0. A detector passes with an AUROC
of {checks.LEAST_AUROC} on {checks.TEST_POSTS} other posts, if none of its scores moves by more than
{checks.MOST_DIFFERENCE} when it is loaded on the CPU. The AUROC shows that it trained, and says nothing of real
posts.""",
        table(
            ["command", "AUROC", "largest difference", "seconds", "result"],
            [
                [
                    _command(row),
                    figure([row], "auroc"),
                    figure([row], "difference", 4),
                    f"{row['seconds']:.0f}",
                    _result(row),
                ]
                for row in made
            ],
        ),
        "## Posts a second",
        table(
            ["work", "encoder", "infodemic", "the other", "ratio"],
            [
                [title, row["encoder"], figure([row], "ours", 0), figure([row], "peer", 0), _ratio(row)]
                for experiment, title in _RACES.items()
                for row in select(rows, experiment=experiment)
            ],
        ),
    )
    if failed := select(rows, passed=False):
        raise InfodemicError(
            f"{len(failed)} of the {len(rows)} checks failed; see {path}. To run them again, delete gpu.json beside it."
        )
    return path


def _command(row: Row) -> str:
    options = "".join(f" --{name} {value}" for name, value in row["settings"].items() if name != "epochs")
    return f"`{row.get('command', 'cleanse')} --method {row['method']}{options}`"


def _result(row: Row) -> str:
    return "passed" if row["passed"] else f"**failed** {row.get('error', '')}".strip().replace("|", "/")


def _ratio(row: Row) -> str:
    return _result(row) if "error" in row else f"{row['ours'] / row['peer']:.2f}"
