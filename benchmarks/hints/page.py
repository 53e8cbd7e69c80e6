"""The page, from the stored rows."""

from pathlib import Path

import numpy as np

from benchmarks.context import Context
from benchmarks.hints.files import MOST_OF_AN_EVENT, PATHS, POSTS, WHOLE
from benchmarks.hints.protocol import COUNTS, DRAWS, LARGEST, TOKENIZER, USUAL
from benchmarks.store import Row
from benchmarks.tables import figure, machines, select, table, values, write_page
from infodemic.asking.prompt import BATCH, LISTED_CLAIMS

_RANKED, _GROUPED = ("mpox", "mediaeval", "pheme", "whatsapp"), ("fnc", "mediaeval")
_RUNS = {
    "no hints": ("none", 0),
    **{
        f"{count} {words}": (choice, count)
        for count in COUNTS
        for choice, words in (("random", "at random"), ("one round", "in one round"), ("rounds", "in rounds"))
    },
    "the model on every post": ("every post", 0),
    f"{USUAL} in rounds, given for the wrong posts": ("shuffled", USUAL),
    f"{USUAL} in rounds, with the chances inverted": ("inverted", USUAL),
}


def write(context: Context, rows: list[Row]) -> Path:
    models = ", ".join(sorted({row["model"] for row in rows})) or "none yet"
    write_page(
        path := context.out / "hints.md",
        "# What a language model's answers teach",
        f"""Made by `python -m benchmarks hints --data-dir DATA --out FOLDER`, from the rows in `hints.json`.
Encoders, as `adapt` chooses them: {models}. Hardware: {machines(rows)}. No labels are used, and the seed is 0.

A Claude model answered the instructions of `infodemic ask`, {BATCH} posts at a time and with no sight of the labels,
for every post of five files. Its answers are model-labelled, and are stored by hash in `benchmarks/hints/answers/`.
The product's own rounds and prompts are replayed against them. Four of the files are {POSTS} posts at most, drawn
at random: July's mpox tweets, PHEME, Portuguese WhatsApp messages, and MediaEval with at most {MOST_OF_AN_EVENT} of an
event and humour counted as fake. The fifth is FNC-1's headlines. The product sees only the text.

These figures are kinder than a desk should expect:

- Each file was answered in one conversation, so the model saw its earlier answers, and it may remember the events.
  It worded a claim the same way every time, which a server does only when the prompt lists that claim. The table of
  tokens says how often that is.
- The way of choosing posts and the hints' settings were chosen with all these files in view, and none left out.
- One model was measured, and a strong one.""",
        "## Ranking",
        f"""AUROC of the detector over the whole file, read posts included. A random choice is the mean of {DRAWS}
draws. The other choices have no randomness at this size. "One round" is what one `ask --prompts` chooses. The gap is
between the means with no hints and with the model's own chance on every post. The last column is the mean once answers
have also passed to their claims' other posts. PHEME's label is "unverified", which is not what the model is asked.""",
        table(["answers", *_RANKED, "mean", "gap closed", "passed on"], (_ranking(rows, run) for run in _RUNS)),
        "## Grouping",
        """Pairwise F1 of the claims, against FNC-1's stories and against the image that each of MediaEval's fake posts
shares. A post in no claim is in no pair. The few sentences that copied a post are stored as hashes, and group only the
posts that they were given for.""",
        table(["answers", *_GROUPED], _grouping(rows)),
        "## Tokens",
        f"""For each of {USUAL} posts read in rounds, prompts and replies together, by the tokenizer of {TOKENIZER}.
"Alone" is one request for each post, with the prompt of version 0.3 and the claim in place of the reason that it asked
for. "Listed" is how often a post's claim, if an earlier reply had named it, was among the {LISTED_CLAIMS} in
its prompt.""",
        table(["file", "alone", "in batches", "share", "listed"], _tokens(rows)),
        *_whole_file(rows),
    )
    return path


def _of(rows: list[Row], run: str, name: str) -> list[Row]:
    return select(rows, file=name, choice=_RUNS[run][0], answers=_RUNS[run][1])


def _ranking(rows: list[Row], run: str) -> list[str]:
    def mean(run: str, field: str = "auroc") -> float:
        found = [values(_of(rows, run, name), field) for name in _RANKED]
        return float(np.mean([np.mean(one) for one in found])) if all(found) else np.nan

    least, most = mean("no hints"), mean("the model on every post")
    means = [("{:.3f}", mean(run)), ("{:.0%}", (mean(run) - least) / (most - least))]
    means.append(("{:.3f}", mean(run, "passed_auroc")))
    each = (figure(_of(rows, run, name), "auroc") for name in _RANKED)
    return [run, *each, *("n/a" if np.isnan(value) else form.format(value) for form, value in means)]


def _grouping(rows: list[Row]) -> list[list[str]]:
    lines = [(run, run, "f1") for run in _RUNS] + [
        ("its sentences, as they are", "the model on every post", "model_f1")
    ]
    return [[title, *(figure(_of(rows, run, name), field, 2) for name in _GROUPED)] for title, run, field in lines]


def _tokens(rows: list[Row]) -> list[list[str]]:
    def line(title: str, found: list[Row]) -> list[str]:
        alone, batched, listed = (np.mean(values(found, field)) for field in ("tokens_alone", "tokens", "listed"))
        return [title, f"{alone:.0f}", f"{batched:.0f}", f"{batched / alone:.1%}", f"{listed:.0%}"]

    usual = select(rows, choice="rounds", answers=USUAL)
    each = [line(name, found) for name in PATHS if (found := select(usual, file=name))]
    return [*each, line("mean", usual)] if each else []


def _whole_file(rows: list[Row]) -> list[str]:
    without, read = (select(rows, file=WHOLE, choice=choice) for choice in ("none", "pasted"))
    if not (without and read):
        return []
    before, after = without[0], read[0]
    lines = (
        [*(f"{one[key]:,}" for key in ("posts", "inside", "claim_posts")), one["sentence"] or "none"]
        for one in after["rumours"]
    )
    own = sum(one["inside"] > one["claim_posts"] / 2 for one in after["rumours"])
    return [
        "## A large file",
        f"""All {after["posts"]:,} of MediaEval's posts went through `ask --prompts` and `--answers`, in three rounds of
100, after the settings were chosen. A Claude model answered the prompts from their text alone, and those answers are
replayed here. AUROC goes from {before["auroc"]:.3f} to {after["auroc"]:.3f}, and pairwise F1 from {before["f1"]:.2f} to
{after["f1"]:.2f}. Below are the {LARGEST} fake images with the most posts, each with the claim that holds most of them.
Only {own} are most of that claim's posts. The product sees no image here, many posts say no more than a hashtag, and
several images fit one sentence.""",
        table(["the rumour's posts", "those in the claim", "all the claim's posts", "the model's sentence"], lines),
    ]
