"""The files and detectors that the cells share."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.context import Context, draw_labels
from infodemic.detect.methods.interface import Task
from infodemic.files import whole_folder
from infodemic.records.table import Table
from infodemic.sources.files.writing import write_table
from infodemic.workflows.exporting import export

LABELS = 100
_FILE = "posts.csv"


def posts_file(context: Context, count: int, suffix: str = ".csv", labelled: bool = False) -> Path:
    """Posts that are all different: each joins the first half of one of Constraint's to the second half of another."""

    def make(folder: Path) -> None:
        corpus, rng = context.corpus("constraint:all"), np.random.default_rng(0)
        words = [text.split() for text in corpus.texts]
        firsts, seconds = [" ".join(w[: len(w) // 2]) for w in words], [" ".join(w[len(w) // 2 :]) for w in words]
        posts: dict[str, int] = {}
        while len(posts) < count:
            pairs = rng.integers(len(words), size=(count - len(posts), 2)).tolist()
            posts |= {f"{firsts[a]} {seconds[b]}": corpus.labels[a] for a, b in pairs}
        table = Table(["id", "text"], [[str(10**18 + i) for i in range(count)], list(posts)])
        if labelled:
            table = table.with_column("label", ["fake" if label else "real" for label in posts.values()])
        with whole_folder(folder) as draft:
            write_table(table, draft / f"posts{suffix}")

    return context.shared(["posts", count, suffix, labelled], make) / f"posts{suffix}"


def labels_file(context: Context, posts: int, count: int) -> Path:
    """Labels for the first `count` of `posts_file`'s posts."""
    labelled = posts_file(context, posts, labelled=True)
    return (
        context.shared(["labels", posts, count], lambda path: _write(pl.read_csv(labelled, n_rows=count), path)) / _FILE
    )


def tweets_file(context: Context) -> Path:
    """Constraint's different posts outside the training split, which no detector here has seen."""
    texts = sorted(set(context.corpus("constraint:all").texts) - set(context.corpus("constraint:train").texts))
    return context.shared(["tweets"], lambda path: _write(pl.DataFrame({"text": texts}), path)) / _FILE


def articles_file(context: Context, count: int) -> Path:
    """The longest of GettingReal's articles, which are in English."""
    texts = sorted(set(context.corpus("gettingreal:all").texts), key=lambda text: (-len(text), text))[:count]
    return context.shared(["articles", count], lambda path: _write(pl.DataFrame({"text": texts}), path)) / _FILE


def _write(frame: pl.DataFrame, folder: Path) -> None:
    with whole_folder(folder) as draft:
        frame.write_csv(draft / _FILE)


def detector(context: Context, encoder: str, kind: str, corpus: str = "constraint") -> Path:
    """The default method's detector for a corpus's training split, or its export of this kind."""
    posts = context.corpus(f"{corpus}:train")
    task = Task(posts.texts, [], draw_labels(posts, str(LABELS), 0, 0))
    original = context.shared_model("adapt", "fast", task, encoder=encoder)
    if kind == "default":
        return original
    return context.shared([original.name, kind], lambda folder: export(original, kind, posts=posts.texts).save(folder))


@contextmanager
def cold(context: Context) -> Iterator[tuple[Path, dict[str, str]]]:
    """Yield an empty folder, and an environment whose embedding cache is in it."""
    with TemporaryDirectory(dir=context.work) as folder:
        yield Path(folder), environment_of(Path(folder, "cache"))


def environment_of(cache: Path) -> dict[str, str]:
    return os.environ | {"INFODEMIC_CACHE_DIR": str(cache), "INFODEMIC_TOKEN": ""}
