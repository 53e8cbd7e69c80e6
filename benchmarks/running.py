"""Running a benchmark by name: fill its missing cells, then write its page."""

import importlib
from pathlib import Path

from benchmarks.context import Context
from benchmarks.store import Store
from infodemic.detect.manifest import FORMAT_VERSION
from infodemic.encoders.cache import cache_folder
from infodemic.errors import InputError, listing
from infodemic.extras import require_extra
from infodemic.records.labelled import content_checksum

NAMES = (
    "budgets",
    "claims",
    "hints",
    "stance",
    "spread",
    "pictures",
    "desk",
    "canmd",
    "robustness",
    "review",
    "serving",
    "speed",
    "scale",
    "doors",
    "gpu",
)
PROFILES = ("cpu", "paper")


def run_benchmark(name: str, data_dir: Path | None, out: Path, profile: str, encoder: str | None, fill: bool) -> Path:
    """Return the page. A benchmark is a package with `protocol.cells` and `page.write`."""
    for what, value, known in (("NAME", name, NAMES), ("--profile", profile, PROFILES)):
        if value not in known:
            raise InputError(f"{what} is one of {listing(known)}, but it is {value!r}.")
    require_extra("matplotlib", "bench", "A benchmark")
    protocol, page = (importlib.import_module(f"benchmarks.{name}.{part}") for part in ("protocol", "page"))
    work = cache_folder() / "bench" / content_checksum([FORMAT_VERSION, str(out.resolve())])[:12]
    context, store = Context(data_dir, out, work, profile, encoder), Store(out / f"{name}.json", work)
    cells = protocol.cells(context)
    out.mkdir(parents=True, exist_ok=True)
    if fill:
        store.fill(cells)
    return page.write(context, store.results(cells))
