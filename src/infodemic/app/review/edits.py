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
    decisions = state.snapshot.decisions
    if not any(one.batch == step for one in state.snapshot.judgements) and change.kind == "set":
        now = decisions.of(decisions.claim(change.claim)).get(change.field, "")
        if now not in (change.was, change.value):
            return {"now": now}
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
            return editor.label(texts, change.value, step=step)
        case "undo":
            return editor.undo(change.value)
        case "attach" if change.check:
            return editor.fact_check(claim, change.check, step=step)
    store, decisions = state.snapshot.store, state.snapshot.decisions
    check, _ = decisions.fact_check(decisions.claim(claim), store.claims(), store.fact_checks_by_key())
    if (not check or check.claim != change.was) and not any(one.batch == step for one in state.snapshot.judgements):
        raise InputError("This claim's fact-check has just changed. Look at it again.")
    return editor.fact_check(claim, None if change.kind == "reject" else check, step=step)
