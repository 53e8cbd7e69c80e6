"""An edit as the page sends it, and making it through the workspace."""

from typing import Literal

from pydantic import BaseModel

from infodemic.app.review.state import Number, State, View
from infodemic.errors import InputError
from infodemic.records.fact_checks import FactCheck
from infodemic.records.hints import Stance
from infodemic.workflows.editing import Edit, Editor


class Change(BaseModel):
    kind: Literal["set", "merge", "move", "split", "watch", "label", "attach", "accept", "reject", "undo"]
    claim: Number = 0
    others: list[Number] = []
    posts: list[Number] = []
    stance: Stance = "repeats"
    field: Literal["text", "verdict", "status", "owner", "note"] = "text"
    value: str = ""
    """What is set, the label, the sentence to watch for, or the step to undo."""
    was: str = ""
    """What the person saw in the field, or the claim of the fact-check that they saw."""
    check: FactCheck | None = None


def make(change: Change, step: str, state: State, editor: Editor) -> View:
    """Return the step and its claim. If a colleague has changed the field meanwhile, return what it is `now`."""
    decisions, claim = state.snapshot.decisions, change.claim
    if not any(one.batch == step for one in state.snapshot.judgements):  # or it is a resend, which was checked
        if decisions.claim(claim) != claim:
            raise InputError(f"Claim {claim} has just been merged into another, or undone. Look at it again.")
        now = decisions.of(claim).get(change.field, "")
        if change.kind == "set" and now not in (change.was, change.value):
            return {"now": now}
        if change.kind in ("accept", "reject") and not ((seen := _check_of(state, claim)) and seen.claim == change.was):
            raise InputError("This claim's fact-check has just changed. Look at it again.")
    return _made(change, step, state, editor)._asdict()


def _made(change: Change, step: str, state: State, editor: Editor) -> Edit:
    claim, texts = change.claim, [state.post(number).text for number in change.posts]
    match change.kind:
        case "set":
            return editor.set(claim, **{change.field: change.value}, step=step)
        case "merge":
            return editor.merge(claim, *change.others, step=step)
        case "move":
            return editor.move(texts, claim or None, change.stance, step=step)
        case "split":
            return editor.split(claim, texts, step=step)
        case "watch":
            return editor.watch(change.value, texts, step=step)
        case "label":
            return editor.label(texts, change.value, claim=claim, step=step)
        case "undo":
            return editor.undo(change.value)
        case "accept":
            return editor.fact_check(claim, _check_of(state, claim), step=step)
        case "attach" | "reject":
            return editor.fact_check(claim, change.check, step=step)


def _check_of(state: State, claim: int) -> FactCheck | None:
    store = state.snapshot.store
    return state.snapshot.decisions.fact_check(claim, store.claims(), store.fact_checks_by_key())[0]
