"""The page, from the stored rows."""

from pathlib import Path

from benchmarks.context import Context
from benchmarks.review.protocol import ANSWERS_BETWEEN_REFITS, ANSWERS_PER_CLAIM, CLAIMS, DRAWS, RUNS, TARGETS
from benchmarks.store import Row
from benchmarks.tables import encoders, figure, machines, select, table, write_page
from infodemic.app.review.choosing import RANDOM_EVERY
from infodemic.app.review.post_views import LISTED_POSTS


def write(context: Context, rows: list[Row]) -> Path:
    def line(title: str, found: list[Row], spread: bool) -> list[str]:
        runs = [select(found, strategy=strategy, labels=labels) for strategy, labels in RUNS]
        costs = [
            figure(select(found, strategy="claims"), "labelled", 0, spread=False),
            figure(runs[0], "posts", 0, spread=False),
            figure(runs[0], "refit_seconds", 2, spread=False),
        ]
        return [title, *(figure(run, "balanced_accuracy", spread=spread) for run in runs), *costs]

    write_page(
        path := context.out / "review.md",
        "# Chosen labels against random ones",
        f"""Made by `python -m benchmarks review --data-dir DATA --out FOLDER`, from the rows in `review.json`.
Encoder: {encoders(rows)}. Hardware: {machines(rows)}.

The review page's loop runs on each training split, with LIAR as the source and the corpus's labels as the answers.
One question in {RANDOM_EVERY} is drawn at random, as on the page, and counts towards the 100. The model is refitted
every {ANSWERS_BETWEEN_REFITS} answers. Figures are balanced accuracy on the test posts of [budgets](budgets.md): the
mean and standard deviation of {DRAWS} draws. The seconds also count other work on the machine.

With claims, the reviewer first answers the top {CLAIMS} claims, each of which counts as {ANSWERS_PER_CLAIM} answers,
and spends the rest on posts. A claim lists up to {LISTED_POSTS} different posts, and gets their commonest label.
The reviewer unticks exactly the others, or none of them. A real reviewer is between the two.""",
        table(
            ["target", *RUNS.values(), "labels with claims", "posts", "seconds to refit"],
            [*(line(t.title, select(rows, target=t.title), True) for t in TARGETS), line("mean", rows, False)],
        ),
    )
    return path
