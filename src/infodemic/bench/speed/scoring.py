"""The cells on scoring: speed beside the peers, what the exports lose, and growth with the input."""

from infodemic.bench.context import Context
from infodemic.bench.speed import peers
from infodemic.bench.speed.materials import cold, detector, posts_file
from infodemic.bench.speed.meter import measure
from infodemic.bench.store import Row
from infodemic.evaluation.metrics import balanced_accuracy
from infodemic.models.detector import Detector

KINDS = ("default", "int8", "cascade", "student")
PEER, PIPELINE = "sentence-transformers", "pipeline"
_FEW = 8


def race(context: Context, encoder: str, large_encoder: str, posts: int, many: int) -> Row:
    """Every path in one run. A second run on a few posts shows how much of each time is start-up."""

    def timed(path: str, count: int) -> Row:
        file = posts_file(context, count)
        with cold(context) as (folder, environment):
            if path in KINDS:
                command = ["-m", "infodemic", "score", detector(context, encoder, path), file, "--out"]
            else:
                command = ["-P", peers.__file__, path, encoder if path == PEER else large_encoder, file]
            return {"path": path, "posts": count} | measure([*command, folder / "scored.csv"], environment)

    runs = []
    for path in (PEER, *KINDS, PIPELINE):
        start_up = timed(path, _FEW)["seconds"]
        counts = {"student": (posts, many), PIPELINE: (posts // 10,)}.get(path, (posts,))
        runs += [timed(path, count) | {"start_up": start_up} for count in counts]
    return {"runs": runs}


def exports(context: Context, encoder: str, corpus: str, test: str) -> Row:
    posts, row = context.corpus(f"{corpus}:{test}"), {}
    for kind in KINDS:
        model = Detector.load(detector(context, encoder, kind, corpus))
        scores = model.score_texts(posts.texts)
        row[kind] = balanced_accuracy(posts.labels, scores >= model.threshold)
    return row


def streaming(context: Context, encoder: str, kind: str, suffix: str, counts: list[int]) -> Row:
    runs = []
    for count in counts:
        command = ["-m", "infodemic", "score", detector(context, encoder, kind), posts_file(context, count, suffix)]
        with cold(context) as (folder, environment):
            runs.append({"posts": count} | measure([*command, "--out", folder / f"scored{suffix}"], environment))
    return {"runs": runs}


def desk(context: Context, encoder: str, posts: int, commands: list[str]) -> Row:
    """`adapt` from a cold cache, `audit` of the same posts with labels, and `review` until its page is ready."""
    runs = []
    with cold(context) as (folder, environment):
        for name in commands:
            arguments: list[object] = [folder / "run", "--port", 0, "--no-browser"]
            if name == "adapt":
                arguments = ["--target", posts_file(context, posts), "--encoder", encoder, "--out", folder / "run"]
            elif name == "audit":
                arguments = [posts_file(context, posts, labelled=True), "--json"]
            until = "Review at" * (name == "review")
            runs.append({"command": name} | measure(["-m", "infodemic", name, *arguments], environment, until))
    return {"runs": runs}
