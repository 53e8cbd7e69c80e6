"""The last lines of `adapt` and `train`: the files, how far to trust them, what to read first and the top claims."""

import json
from pathlib import Path
from typing import Any

from infodemic.cli.display import printable
from infodemic.detect.methods import DEFAULT
from infodemic.launch import is_first_process
from infodemic.store.posts import PostStore
from infodemic.store.summary import summary
from infodemic.swapping import CLAIMS, MODEL, QUEUE, REPORT
from infodemic.text.display import readable

_SHOWN_CLAIMS, _LINE = 5, 110
_CHANGES = {"up": "higher than", "down": "lower than", "none": "within chance of"}


def show_run(out: Path, as_json: bool) -> None:
    if not is_first_process():
        return
    run = summary(PostStore(out.expanduser()))
    if as_json:
        print(json.dumps(run, indent=2))
        return
    encoder = run["encoder"] or "n-grams"
    lines = [f"Detector: {out / MODEL} ({run['method']} on {encoder}; label budget {run['label_budget']:,})"]
    lines.append(f"Report: {out / REPORT}")
    if "posts" in run:
        lines += [f"Queue: {out / QUEUE}", f"Claims: {out / CLAIMS}", "", *_trust(run, out), ""]
        lines += [*_read_first(run), "", *_claims(run)]
    print(printable("\n".join(lines)))


def _trust(run: dict[str, Any], out: Path) -> list[str]:
    def measured(estimate: dict[str, float] | None) -> str:
        if not estimate:
            return "not measured"
        basis = f"from {run['random_labels']:,} random labels"
        return "{value:.0%} (95% interval {low:.0%} to {high:.0%}), ".format(**estimate) + basis

    change = f"; {_CHANGES[run['change']]} the last measured day" if run["change"] else ""
    lines = [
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


def _claims(run: dict[str, Any]) -> list[str]:
    if not run["claims"]:
        return ["No claim is repeated often enough to list."]
    lines = [f"Top claims, of {run['claims']:,}:"]
    for claim in run["top_claims"][:_SHOWN_CLAIMS]:
        facts = [
            f"{claim['posts']:,} post{'' if claim['posts'] == 1 else 's'}",
            claim["disputing"] and f"{claim['disputing']:,} may dispute it",
            claim["reach"] and f"{claim['reach']:,} {run['reach_unit']}",
            claim["change"],
            claim["fact_check"] and _fact_check(claim),
        ]
        lines += [f"  #{claim['claim_id']:<4}{_one_line(claim['claim'])}", f"       {', '.join(filter(None, facts))}"]
    return lines


def _fact_check(claim: dict[str, Any]) -> str:
    relation = {"repeats": "repeats", "disputes": "disputes"}.get(claim["stance"], "is near")
    rated = {"neither": "checked"}.get(claim["fact_check_verdict"], claim["fact_check_verdict"])
    return f"{relation} a {rated} claim ({claim['fact_check_url'] or 'fact-check ' + claim['fact_check']})"


def _read_first(run: dict[str, Any]) -> list[str]:
    flagged = f"{run['flagged']:,} of {run['posts']:,}"
    heading = f"Posts to read first: {flagged} are marked, which is no count of misinformation. The top ones:"
    return [heading, *(f"  - {_one_line(post['text'])}" for post in run["read_first"])]


def _one_line(text: str) -> str:
    line = " ".join(readable(text[:2000]).split())
    return line if len(line) <= _LINE else line[: _LINE - 1] + "…"
