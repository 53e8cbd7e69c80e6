"""The page and the plot, from the stored rows."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.context import Context
from benchmarks.robustness.experiments import CORPORA
from benchmarks.robustness.profiles import BLENDED_EPOCHS, BLENDED_RATE, LOSSES, Profile, profile_of
from benchmarks.robustness.protocol import NEIGHBOURHOODS, TRUSTED_POSTS
from benchmarks.store import Row
from benchmarks.tables import figure, machines, select, table, write_page
from infodemic.quality.cleansing.estimators import FrozenTurnoverSettings
from infodemic.text.cleaning import clean

_TITLES = {"constraint": "Constraint", "tweets19": "Tweets-19"}
_SUMMARY = {
    "Constraint macro F1": "constraint_macro_f1",
    "Constraint weighted F1": "constraint_weighted_f1",
    "Tweets-19 macro F1": "tweets19_macro_f1",
    "Tweets-19 weighted F1": "tweets19_weighted_f1",
}
_CLEANSED = ", after `cleanse --drop 0.2`"
_MATCHED = {"Tweets-19 macro F1, prevalence matched": "matched_macro_f1"}
_MEMORISING = {
    "best epoch: Constraint macro F1": "best_macro_f1",
    "best epoch: learned": "best_memorised",
    "last epoch: Constraint macro F1": "last_macro_f1",
    "last epoch: learned": "last_memorised",
}
_PUBLISHED = (
    ("TF-IDF and SVM", "93.32", ""),
    ("RoBERTa-large, ce", "98.13", "33.65"),
    ("RoBERTa-large, cl", "97.47", "37.50"),
    ("BERT-large, sce", "", "38.18"),
    ("RoBERTa-large, 99% dropped against Tweets-19", "", "54.33 (fake 37.17, real 71.50)"),
    ("RoBERTa-large, not trained", "34.36", "46.24"),
)


def write(context: Context, rows: list[Row]) -> Path:
    profile = profile_of(context)
    losses, retrained = select(rows, experiment="loss"), select(rows, experiment="retraining")
    defaults = select(rows, experiment="default_training")
    drops, epochs, _ = zip(*profile.retraining, strict=True)
    write_page(
        path := context.out / "robustness.md",
        "# Robust losses and data cleansing",
        f"""Made by `python -m benchmarks robustness --profile {context.profile} --data-dir DATA --out FOLDER`, from the
rows in `robustness.json`. Hardware: {machines(rows)}.

Models train on Constraint's 6,420 training labels, and are tested on its official test file and on the 200 test posts
of Tweets-19 (28 fake). Figures are percentages, with the standard deviation over seeds from 0 up. Checkpoints and
settings are chosen on {profile.validation_posts or "all"} posts of Constraint's validation file. Fine-tuned models
answer with the likelier class, as in the paper. "Prevalence matched" is a control: the same model, cut where it
flags as large a share of Tweets-19's 60 validation posts as is fake.""",
        "## Published (Bang et al. 2021)",
        "The paper's W-F1 is macro F1. Answering 'real' to everything scores 46.24 on Tweets-19.",
        table(("model", "Constraint macro F1", "Tweets-19 macro F1"), _PUBLISHED),
        "## Encoders and losses",
        f"""The labels are as published. Each line is the best on validation posts of the rates and epochs tried
({len(profile.rates)} by {len(profile.epochs)}). The rate
{"falls to 0 over each run (`--decay`)" if profile.decay else "is constant"}.""",
        _table(_SUMMARY | _MATCHED, _defaults(defaults, False) + _best_by_loss(losses)),
        f"### {profile.blended_encoder}, alone and with the word model",
        f"""{BLENDED_EPOCHS} epochs at a rate that falls from {BLENDED_RATE:g} to 0. The blend is a logistic regression
on its margin and that of `train --method svm`, fitted on Constraint's whole validation file.""",
        _table(
            _SUMMARY | _MATCHED | {"Constraint weighted F1, blended": "blended_weighted_f1"},
            [(loss, select(rows, experiment="blending", loss=loss)) for loss in LOSSES],
        ),
        "## With 20% of the training labels flipped",
        "The validation labels are left right.",
        _table(_SUMMARY, _defaults(defaults, True)),
        "### The losses",
        f"""{profile.cleansing_encoder} trains for {profile.noisy_epochs} epochs on {profile.noisy_posts or "all"} of
the posts, at a rate of {profile.cleansing_rate:g}, and `cl` is told the true `--cl-noise-rate`. The best epoch is
chosen on right labels, which not every user has. "Learned" is the share of the flipped posts that the model gives their
wrong label.""",
        _table(_MEMORISING, [(loss, select(rows, experiment="memorising", loss=loss)) for loss in LOSSES]),
        "### Finding the flipped labels",
        f"""Of the 20% that `cleanse --drop 0.2` drops, the share that were flipped. Chance is 20%. The trusted posts
are from Constraint's validation file. `turnover` is the form of Bang et al., and `frozen-turnover` that of Kobayashi et
al., whose own sum covers every trusted post. Both see only what a model has learned by heart, and `turnover` has
{epochs[0]} epoch{"s" * (epochs[0] > 1)} for that, against {FrozenTurnoverSettings().epochs}.""",
        _table({"flipped": "precision"}, _finders(rows, profile)),
        "## Cleansing without `--drop`",
        f"""Only labels that are probably wrong are dropped, by {profile.frozen_encoder}, against a sample of
Constraint's validation posts. The rule was chosen on other corpora.""",
        _table(
            {"rows dropped": "dropped", "flips dropped": "recall", "flipped among the dropped": "precision"},
            [
                (f"{'20% flipped' if row['flipped'] else 'as published'}, {row['trusted']:,} trusted posts", [row])
                for row in select(rows, experiment="default_cleansing")
            ],
        ),
        "## Cleansing by turn-over dropout",
        f"""{profile.cleansing_encoder} at a rate of {profile.cleansing_rate:g}, retrained from its pretrained
weights. From nothing dropped to 99%, the most epochs are {", ".join(map(str, epochs))} (patience 3).
Dropping against Tweets-19 spends its 60 validation labels. One model
gives both sets of influences, and its checkpoint is chosen on Constraint; `cleanse` would choose it on `--against`.""",
        _table(
            _SUMMARY | _MATCHED | {"fake among the kept": "kept_misinfo"},
            [("not trained", select(rows, experiment="untrained")), *_by_drop(retrained, drops, [*CORPORA, "random"])],
        ),
        *(
            part
            for corpus in CORPORA
            for part in (
                f"Each class on {_TITLES[corpus]}, when dropping against its validation posts:",
                _table(_by_class(corpus), _by_drop(retrained, drops, [corpus])),
            )
        ),
        _plot([row for row in retrained if "map" in row], context.out / "robustness.png"),
        "## Cleansing the source, then adapting",
        """The paper's future work, from Constraint to Tweets-19. The target is its 60 validation posts, and
they are the label budget. The source is cleansed against them by `cleanse --drop`. These use
the detector's own threshold. For `canmd` the source stage has cross-entropy, and the loss named applies to the
adaptation, of the default length, as with `--from`. Its seeds share one model of the source.""",
        _table(
            {"macro F1": "tweets19_macro_f1", "weighted F1": "tweets19_weighted_f1"}
            | {"balanced accuracy": "tweets19_balanced_accuracy"}
            | _by_class("tweets19")
            | {"runs that kept the unadapted model": "unadapted"},
            _grouped(
                select(rows, experiment="adapting"),
                lambda row: ", ".join(
                    filter(None, [row["method"], row["model"], row["loss"], f"{row['drop']:.0%} dropped"])
                ),
            ),
        ),
        "## Ranking Tweets-19 as a target",
        """The default method has Constraint as its source and the 60 labels, and the 200 test posts are in its target,
without their labels. Matching the prevalence, and leaving out a blend with roberta-base, were chosen on the mpox
files.""",
        _table(
            {"macro F1": "tweets19_macro_f1", "macro F1, prevalence matched": "matched_macro_f1"}
            | {
                "fake precision, matched": "matched_misinfo_precision",
                "fake recall, matched": "matched_misinfo_recall",
            },
            [(f"fast, {profile.frozen_encoder}", select(rows, experiment="ranking"))],
        ),
        "## Most frequent words",
        table(("corpus", "class", "words, without English stop words"), _frequent_words(context)),
    )
    return path


def _table(columns: dict[str, str], lines: Sequence[tuple[str, list[Row]]]) -> str:
    figures = [[name, *(figure(rows, f, 2, 100) for f in columns.values()), len(rows)] for name, rows in lines]
    return table(["", *columns, "runs"], figures) if any(rows for _, rows in lines) else "Not run."


def _grouped(rows: list[Row], title: Callable[[Row], str]) -> list[tuple[str, list[Row]]]:
    return [(name, [row for row in rows if title(row) == name]) for name in dict.fromkeys(map(title, rows))]


def _finders(rows: list[Row], profile: Profile) -> list[tuple[str, list[Row]]]:
    found = select(rows, experiment="finding_flips")
    lines = _grouped(found, lambda row: f"`{row['estimator']}`, {row['model']}, {max(TRUSTED_POSTS):,} trusted posts")
    for trusted, neighbours in NEIGHBOURHOODS:
        title = f"`frozen-turnover`, {profile.frozen_encoder}, {trusted:,} trusted posts, `--neighbours {neighbours}`"
        lines.append((title, select(rows, experiment="finding_flips_frozen", trusted=trusted, neighbours=neighbours)))
    votes = select(rows, experiment="finding_flips_by_vote")
    return lines + _grouped(
        votes, lambda row: f"control: a vote of the same 10 neighbours, {row['trusted']:,} trusted posts"
    )


def _by_class(corpus: str) -> dict[str, str]:
    classes, measures = {"fake": "misinfo", "real": "reliable"}, ("precision", "recall", "F1")
    return {f"{name} {m}": f"{corpus}_{field}_{m.lower()}" for name, field in classes.items() for m in measures}


def _defaults(rows: list[Row], flipped: bool) -> list[tuple[str, list[Row]]]:
    return [
        (f"`train --method {row['method']}`, {row['model'] or 'TF-IDF'}{_CLEANSED * row['cleansed']}", [row])
        for row in select(rows, flipped=flipped)
    ]


def _best_by_loss(rows: list[Row]) -> list[tuple[str, list[Row]]]:
    def title(row: Row) -> str:
        return f"{row['encoder']}, {row['loss']} (rate {row['rate']:g}, epochs {row['epochs']})"

    return [
        max(_grouped(group, title), key=lambda line: np.mean([row.get("validation", 0) for row in line[1]]))
        for _, group in _grouped(rows, lambda row: f"{row['encoder']} {row['loss']}")
    ]


def _by_drop(rows: list[Row], drops: Sequence[float], againsts: list[str]) -> list[tuple[str, list[Row]]]:
    return [("nothing dropped", select(rows, drop=0.0))] + [
        (
            f"{drop:.0%} dropped, " + ("at random" if a == "random" else f"against {_TITLES[a]}"),
            select(rows, drop=drop, against=a),
        )
        for drop in drops[1:]
        for a in againsts
    ]


def _frequent_words(context: Context) -> list[tuple[str, str, str]]:
    lines = []
    for corpus in CORPORA:
        posts = context.corpus(f"{corpus}:all")
        for label, name in enumerate(("real", "fake")):
            counter = CountVectorizer(stop_words="english", token_pattern=r"\b(?!url\b)[a-z]{3,}\b")
            texts = [clean(text, "light") for text in posts.take(np.flatnonzero(posts.labels == label)).texts]
            counts = np.asarray(counter.fit_transform(texts).sum(0)).ravel()
            lines.append((_TITLES[corpus], name, ", ".join(counter.get_feature_names_out()[np.argsort(-counts)[:10]])))
    return lines


def _plot(rows: list[Row], path: Path) -> str:
    if not rows:
        return ""
    chart = Figure(figsize=(5 * len(rows), 4.2), layout="constrained")
    for panel, row in zip(chart.subplots(1, len(rows), squeeze=False)[0], rows, strict=True):
        x, y, corpus, label = np.array(row["map"]).T
        for c, marker in enumerate(".x"):
            for k, (name, colour) in enumerate((("real", "tab:blue"), ("fake", "tab:orange"))):
                shown = (corpus == c) & (label == k)
                panel.scatter(x[shown], y[shown], 18, colour, marker=marker, label=f"{_TITLES[CORPORA[c]]}, {name}")
        title = f"{row['drop']:.0%} dropped against Tweets-19" if row["drop"] else "nothing dropped"
        panel.set(title=title, xticks=[], yticks=[])
        panel.legend(fontsize=8)
    chart.savefig(path, dpi=100)
    return f"![t-SNE of the test posts' features]({path.name})"
