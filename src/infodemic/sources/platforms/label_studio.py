"""Label Studio's JSON export. The post is under `data`, in whatever layout it was imported."""

from infodemic.sources.answers import Answer, answers_in
from infodemic.sources.platforms.layout import Layout
from infodemic.sources.records import Record, get, list_at, text_at


def _answers(task: Record) -> list[Answer] | None:
    """`predictions` and `drafts` are nobody's answer, and a cancelled annotation is a skipped task."""
    given = [one for one in list_at(task, "annotations", "completions") if not get(one, "was_cancelled", "skipped")]
    answers = [
        Answer(answer.word, question=text_at(result, "from_name"))
        for annotation in [one for one in given if get(one, "ground_truth")] or given
        for result in list_at(annotation, "result")
        for answer in answers_in(get(result, "value.choices") or [path[-1] for path in _taxonomy(result)])
    ]
    return answers or None


def _taxonomy(result: Record) -> list[list[str]]:
    return [path for path in list_at(result, "value.taxonomy") if path and isinstance(path, list)]


LAYOUT = Layout("Label Studio", marks=("data annotations", "data completions"), reads="annotations", answers=_answers)
