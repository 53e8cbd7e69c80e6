"""The last lines of `adapt` and `train`: the files, how far to trust them, what to read first and the top claims."""

import json
from pathlib import Path
from typing import Any

from infodemic.cli.display import printable
from infodemic.detect.methods import DEFAULT
from infodemic.errors import counted
from infodemic.launch import is_first_process
from infodemic.store.run_folder import Store
from infodemic.swapping import ACCOUNTS, CLAIMS, MODEL, QUEUE, REPORT
from infodemic.text.display import reach_in_words, readable
from infodemic.workflows.workspace import run_summary

_SHOWN, _LINE = 5, 110
"""So that the last lines fit on one screen."""
_CHANGES = {"up": "higher than", "down": "lower than", "none": "within chance of"}


def show_run(out: Path, as_json: bool) -> None:
    if not is_first_process():
        return
    last = Store(out.expanduser()).last_run()
    assert last
    run = run_summary(out) if last.target else last.figures
    if as_json:
        print(json.dumps(run, indent=2))
        return
    encoder = run["encoder"] or "n-grams"
    lines = [f"Detector: {out / MODEL} ({run['method']} on {encoder})"]
    lines.append(f"Report: {out / REPORT}")
    if "posts" in run:
        lines += [f"Queue: {out / QUEUE}", f"Claims: {out / CLAIMS}"]
        lines += [f"Accounts: {out / ACCOUNTS}"] if (out.expanduser() / ACCOUNTS).exists() else []
        lines += ["", *_trust(run, out), ""]
        lines += [*_conflicts(run, out), *_read_first(run), "", *_top_claims(run)]
    else:
        lines.append(f"Labels: {counted(run['label_budget'], 'different post')}")
    print(printable("\n".join(lines)))


def _trust(run: dict[str, Any], out: Path) -> list[str]:
    def measured(estimate: dict[str, float] | None) -> str:
        if not estimate:
            return "not measured"
        basis = f"from {run['random_labels']:,} random labels"
        return "{value:.0%} (95% interval {low:.0%} to {high:.0%}), ".format(**estimate) + basis

    change = f"; {_CHANGES[run['change']]} the last measured day" if run["change"] else ""
    lines = [
        f"Labels: {_labels(run['labels'])}",
        f"Share of misinformation: {measured(run['share'])}{change}",
        f"Balanced accuracy: {measured(run['balanced_accuracy'])}",
    ]
    if run["random_labels"] and run["accuracy_needs"]:
        lines[-1] += f". {run['accuracy_needs']}"
    if not run["calibrated"]:
        lines.append("Scores rank the posts. They are not calibrated on a random sample, so they are not chances.")
    if not run["balanced_accuracy"] and run["method"] == DEFAULT:
        lines.append(f"To improve and measure it, label posts with `infodemic review {out}`, then run this again.")
    elif not run["balanced_accuracy"]:
        lines.append("To measure it, run `infodemic evaluate` on random labelled posts that this run has not used.")
    return lines


def _labels(counts: dict[str, int]) -> str:
    if not any(counts.values()):
        return "none yet"
    unsure = f", and {counts['unsure']:,} unsure" if counts["unsure"] else ""
    sure = counted(counts["misinformation"] + counts["reliable"], "different post")
    return f"{sure} ({counts['misinformation']:,} misinformation and {counts['reliable']:,} fine){unsure}"


def _conflicts(run: dict[str, Any], out: Path) -> list[str]:
    if not (conflicts := run["conflicts"]):
        return []
    advice = f"The report lists them all, and `infodemic review {out}` settles them:"
    lines = [f"Labels conflict on {counted(len(conflicts), 'post')}. {advice}"]
    for post in conflicts[:_SHOWN]:
        given = "; ".join(dict.fromkeys(f"{one['by']}: {one['label']}" for one in post["labels"]))
        lines += [f"  - {_one_line(post['text'])}", f"    {'id ' + post['id'] + '; ' if post['id'] else ''}{given}"]
    return [*lines, ""]


def _top_claims(run: dict[str, Any]) -> list[str]:
    if not run["claims"]:
        return ["No claim is repeated often enough to list."]
    return [f"Top claims, of {run['claims']:,}:", *claim_lines(run["top_claims"][:_SHOWN], run["reach_unit"])]


def claim_lines(claims: list[dict[str, Any]], reach_unit: str | None) -> list[str]:
    lines = []
    for claim in claims:
        facts = [
            counted(claim["posts"], "post"),
            claim["posts_all_days"] > claim["posts"] and f"{claim['posts_all_days']:,} over all days",
            claim["disputing"] and f"{claim['disputing']:,} may dispute it",
            claim["reach"] and reach_in_words(claim["reach"], reach_unit),
            claim["change"] and _change(claim),
            claim["fact_check"] and _fact_check(claim),
            claim["worded_by"] == "model" and "worded by a model",
            claim["verdict"] and f"the desk's verdict: {claim['verdict']}",
            claim["status"] != "new" and claim["status"],
            claim["owner"] and f"with {_one_line(claim['owner'])}",
        ]
        lines += [f"  #{claim['claim_id']:<4}{_one_line(claim['claim'])}", f"       {', '.join(filter(None, facts))}"]
    return lines


def _change(claim: dict[str, Any]) -> str:
    moved = "{change} ({posts_before:,} to {posts_now:,} posts, {share_before:.1%} to {share_now:.1%} of all)"
    return "steady" if claim["change"] == "steady" else moved.format(**claim)


def _fact_check(claim: dict[str, Any]) -> str:
    relation = {"repeats": "seems to repeat", "disputes": "seems to dispute"}.get(claim["stance"], "is near")
    rated = {"neither": "checked"}.get(claim["fact_check_verdict"], claim["fact_check_verdict"])
    return f"{relation} a {rated} claim ({claim['fact_check_url'] or 'fact-check ' + claim['fact_check']})"


def _read_first(run: dict[str, Any]) -> list[str]:
    if not run["to_read"]:
        return ["No post is left to read: each has a label."]
    size = "as --budget asked" if run["budget"] else "a tenth of the different posts"
    heading = f"Posts to read first: {run['to_read']:,} with no label yet ({size}). The top ones:"
    return [heading, *(f"  - {_one_line(post['text'])}" for post in run["read_first"])]


def _one_line(text: str) -> str:
    line = " ".join(readable(text[:2000]).split())
    return line if len(line) <= _LINE else line[: _LINE - 1] + "…"
