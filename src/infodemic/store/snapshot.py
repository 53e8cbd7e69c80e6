"""What the last `adapt` learned from, but for the labels, so that the review page can fit again without the files."""

from dataclasses import dataclass, field
from pathlib import Path

from infodemic.detect.methods.fast.settings import FastSettings
from infodemic.records.hints import Hint as Guess
from infodemic.records.hints import Hints
from infodemic.records.labelled import CheckedClaims, Labelled
from infodemic.store.pool import Pool
from infodemic.store.posts import Hint
from infodemic.store.run_folder import open_run


@dataclass(frozen=True)
class Snapshot:
    pool: Pool
    sources: list[Labelled]
    settings: FastSettings
    hints: Hints = field(default_factory=dict)
    checked: CheckedClaims = field(default_factory=CheckedClaims)
    run: int = 0
    day: int = 0

    @classmethod
    def read(cls, folder: Path) -> "Snapshot":
        posts = open_run(folder).posts
        run = posts.last_run()
        assert run and run.day  # or open_run would have refused
        pool = posts.pool(run.day)
        return cls(
            pool,
            [Labelled.of(*source) for source in posts.kept("sources")],
            FastSettings(**{k: v for k, v in posts.kept("settings").items() if k in FastSettings.model_fields}),
            hints_of(posts.hints(pool.keys)),
            CheckedClaims(**posts.kept("checked") or {}),
            run.id,
            run.day,
        )


def hints_of(rows: list[Hint]) -> Hints:
    """In an order that does not depend on when each was given."""
    return {row.text: Guess(row.chance) for row in sorted(rows)}
