"""The files that hold labels: those of labelling tools, and fact-checkers' feeds."""

from typing import Any

from infodemic.sources.platforms.layout import Answer, Layout, Record, answers_in, get, list_at, text_at


def _label_studio_answers(task: Record) -> list[Answer] | None:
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


# Label Studio's JSON export. The post is under `data`, in whatever layout it was imported.
LABEL_STUDIO = Layout(
    "Label Studio", marks=("data annotations", "data completions"), reads="annotations", answers=_label_studio_answers
)


def _prodigy_answers(task: Record) -> list[Answer] | None:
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


# Prodigy's db-out, where `label` is the question that was put and `answer` says whether it held.
PRODIGY = Layout(
    "Prodigy", marks=("answer label", "answer accept"), reads="label answer accept", answers=_prodigy_answers
)


def _reviews(document: Record) -> list[Any] | None:
    feed = list_at(document, "dataFeedElement")
    items = [item for element in feed for item in list_at(element, "item") or [get(element, "item") or element]]
    return [item for item in items or list_at(document, "@graph") if get(item, "claimReviewed")] or None


# schema.org's ClaimReview: alone, in a page's graph, or in the Data Commons feed.
CLAIM_REVIEW = Layout(
    "ClaimReview",
    marks=("claimReviewed",),
    reads="reviewRating claimReviewed text",
    text="claimReviewed",
    date="itemReviewed.datePublished datePublished",
    link="url",
    author="itemReviewed.author.name",
    answers=lambda review: answers_in(get(review, "reviewRating.alternateName", "reviewRating.name")) or None,
    rates_claims=True,
    unpack=_reviews,
)


def _google_answers(claim: Record) -> list[Answer] | None:
    return answers_in([get(review, "textualRating") for review in list_at(claim, "claimReview")]) or None


# Google's Fact Check API, where a claim may have reviews by several publishers.
GOOGLE_FACT_CHECK = Layout(
    "Google Fact Check",
    marks=("text claimReview",),
    reads="claimReview text",
    text="text",
    date="claimDate",
    author="claimant",
    answers=_google_answers,
    rates_claims=True,
)
