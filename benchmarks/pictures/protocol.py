"""Each cell reads a folder of pictures as `adapt` does."""

import csv
import re
import time
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from itertools import combinations, product
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

import infodemic
from benchmarks.context import Context
from benchmarks.pictures.drawing import captioned, saved, scene, screenshot
from benchmarks.store import Cell, Row
from infodemic.errors import InputError
from infodemic.records.posts import Posts
from infodemic.sources.images.reading import read_picture
from infodemic.sources.options import ReadOptions
from infodemic.sources.reader import Reader
from infodemic.workflows.pictures import Pictures

COPIES: dict[str, Callable[[Image.Image], bytes]] = {
    "half the size, JPEG 70": partial(saved, scale=0.5, quality=70),
    "three quarters, WebP 30": partial(saved, scale=0.75, quality=30, kind="WEBP"),
    "a short caption added": lambda image: saved(captioned(image, "Share this with everyone", 0.04), quality=80),
}
KINDS = ("memes", "drawn")
_CULPRITS = ("Phone masts", "Secret agents", "The new tap filters")
_DEEDS = ("killed every starling in the harbour", "turned the village wells blue", "made the night nurses ill")
_TIMED = 10
_WORDINGS = ("{}", "Wake up! {}", "{} last night", "{}, share this", "They hide it: {}")
_CLAIMS = {
    "Secret agents poured blue poison into the village wells": "Agents poisoned the village's wells with a powder",
    "The northern dam has cracked and the engineers have fled": "Engineers fled after a crack opened in the dam",
    "Phone masts killed every starling around the harbour": "Starlings at the harbour were killed by mobile masts",
}
"""Each with the wording of its fact-check. All the sentences here are model-written."""
_OTHER_POSTS = 500


def cells(context: Context) -> list[Cell]:
    if context.data_dir is None:
        raise InputError("--data-dir: expected the folder that holds memes/transcripts.csv.")
    memes = context.data_dir / "memes"
    return [
        Cell({"part": "words"}, partial(_words, memes)),
        *(Cell({"part": "ties", "pictures": kind}, partial(_ties, memes, kind)) for kind in KINDS),
        Cell({"part": "claims"}, partial(_claims, context)),
    ]


def _read(folder: Path) -> Posts:
    return Pictures().added_to([Reader(ReadOptions()).read(folder, "target")])[0]


def _transcripts(memes: Path) -> dict[str, str]:
    with (memes / "transcripts.csv").open(encoding="utf-8", newline="") as rows:
        return {row["file"]: row["text"] for row in csv.DictReader(rows)}


def _words_in(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", re.sub("['’]", "", text.casefold())))


def _words(memes: Path) -> Row:
    truth = {name: _words_in(text) for name, text in _transcripts(memes).items()}
    with TemporaryDirectory() as temporary:  # a folder that also has a table is refused
        for name in truth:
            Path(temporary, name).write_bytes((memes / name).read_bytes())
        posts = _read(Path(temporary))
    read = dict(zip(posts.ids, map(_words_in, posts.texts), strict=True))
    words, start = sum(own.total() for own in truth.values()), time.process_time()
    for name in list(truth)[:_TIMED]:
        read_picture((memes / name).read_bytes())
    return {
        "pictures": len(truth),
        "words": words,
        "read": sum((own & read[name]).total() for name, own in truth.items()) / words,
        "cpu_seconds": (time.process_time() - start) / _TIMED,
    }


def _drawn() -> dict[str, bytes]:
    """The hard cases: one template, and one app's layout, with sentences that share half of their words."""
    sentences = [" ".join(parts) for parts in product(_CULPRITS, _DEEDS)]
    images = [
        *(captioned(scene(0), sentence) for sentence in sentences),
        *map(screenshot, sentences),
        *(scene(seed) for seed in range(1, 7)),
    ]
    return {f"{i}.png": saved(image) for i, image in enumerate(images)}


def _ties(memes: Path, kind: str) -> Row:
    originals = _drawn() if kind == "drawn" else {name: (memes / name).read_bytes() for name in _transcripts(memes)}
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for name, content in originals.items():
            (folder / name).write_bytes(content)
            with Image.open(folder / name) as image:
                for i, copy in enumerate(COPIES.values()):
                    (folder / f"{i} {name}").write_bytes(copy(image.convert("RGB")))
        posts = _read(folder)
    sets = dict(zip(posts.ids, posts.image_sets, strict=True))
    tied = {
        how: sum(sets[f"{i} {name}"] == sets[name] for name in originals) / len(originals)
        for i, how in enumerate(COPIES)
    }
    return {"originals": len(originals), "wrong": _wrongly_tied(sets), **tied}


def _wrongly_tied(sets: Mapping[str, tuple[str, ...]]) -> int:
    """The pairs of different originals that any of their copies tie together."""
    members = sorted({(own, name.rpartition(" ")[2]) for name, own in sets.items()})
    return len({(a, b) for (one, a), (other, b) in combinations(members, 2) if one == other})


def _claims(context: Context) -> Row:
    with TemporaryDirectory() as temporary:
        (shots := Path(temporary, "shots")).mkdir()
        for i, (claim, wording) in enumerate(product(_CLAIMS, _WORDINGS)):
            (shots / f"{i}.jpg").write_bytes(saved(screenshot(wording.format(claim)), quality=70))
        others = context.corpus("constraint:validation").texts[:_OTHER_POSTS]
        found = infodemic.triage(
            [shots, {"text": others}],
            out=Path(temporary, "run"),
            fact_checks=list(_CLAIMS.values()),
            encoder=context.encoder,
        )
        report = Path(temporary, "run", "report.html").read_text(encoding="utf-8")
    matched = {row["fact_check_claim"]: row["claim"] for row in found.claims.to_dicts()}
    return {
        "claims": len(_CLAIMS),
        "screenshots": len(_WORDINGS),
        "other_posts": _OTHER_POSTS,
        "in_report": sum(claim in report for claim in _CLAIMS),
        "matched": sum(claim in matched.get(check, "") for claim, check in _CLAIMS.items()),
        "encoder": found.detector.card.encoder,
    }
