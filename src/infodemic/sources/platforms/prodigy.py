"""Prodigy's db-out, where `label` is the question that was put and `answer` says whether it held."""

from infodemic.sources.answers import Answer, answers_in
from infodemic.sources.platforms.layout import Layout
from infodemic.sources.records import Record, get, list_at, text_at


def _answers(task: Record) -> list[Answer] | None:
    verdict = text_at(task, "answer").strip().casefold()
    if verdict not in ("accept", "reject", "ignore"):
        return None
    options, chosen = list_at(task, "options"), list_at(task, "accept")
    if verdict == "ignore" or (verdict == "reject" and (options or chosen)):  # rejecting a choice says nothing
        return []
    if chosen:
        # An option's id may be a mere number, and then its text is the label.
        names = {text_at(option, "id"): text_at(option, "text") for option in options}
        return answers_in([names.get(str(one), one) if isinstance(one, int) else one for one in chosen])
    if options:
        return [Answer(text_at(options[0], "id"), rejected=True)] if len(options) == 1 else []
    return [Answer(answer.word, rejected=verdict == "reject") for answer in answers_in(get(task, "label"))]


LAYOUT = Layout("Prodigy", marks=("answer label", "answer accept"), reads="label answer accept", answers=_answers)
