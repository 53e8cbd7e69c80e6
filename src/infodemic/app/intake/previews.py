"""Reading an added file as a run will, to show what was found in it and what there is to choose from."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from infodemic.errors import InputError
from infodemic.records.cells import texts_of
from infodemic.records.judgements import VERDICTS
from infodemic.records.posts import Posts
from infodemic.records.table import Table
from infodemic.sources.columns import HINT, LABEL, Fields, chosen_columns, find_usual, plain
from infodemic.sources.fact_checks import read_fact_checks
from infodemic.sources.labels import parse_labels
from infodemic.sources.options import ReadOptions
from infodemic.sources.reader import Input, Reader, Use
from infodemic.sources.verdicts import LABEL_OF_VERDICT, usual_verdict

_ROWS, _SAMPLED_ROWS, _MOST_COLUMNS, _MOST_VALUES, _LONGEST_CELL = 4, 200, 300, 40, 240
"""How much a preview shows, and how many rows it looks through for a column's example. Set by eye."""
# The readers say which columns they took only in their notes.
_READ_FROM = re.compile(
    r": (?:the )?(post|date|author|label|verdict)s are read (?:from|as) "
    r"(?:column |an export of )?(.*?)\.(?: Rows with| --|$)"
)
_OPTION_OF = {"post": "text_column", "verdict": "label_column"}
_USES: dict[str, Use] = {"posts": "target", "labels": "labels", "hints": "hints"}
_OF_FACT_CHECKS = re.compile("claimreview|textualrating|reviewrating")
_PICTURE = "(A picture. The run reads its words.)"

Preview = dict[str, Any]


class _ReadOnce(Reader):
    """The columns are listed even if the posts are then refused, and a large file is not parsed twice for that."""

    _read: tuple[Table, str] | None = None

    def table(self, given: Input, origin: str) -> tuple[Table, str]:
        self._read = self._read or super().table(given, origin)
        return self._read


def fill_preview(preview: Preview, path: Path, options: ReadOptions, notes: list[str]) -> None:
    """Fill in as much as can be read before any refusal. `notes` gains the readers' messages as they come."""
    reader, meanings = _ReadOnce(options, several=True), list[str]()
    try:
        table, _ = reader.table(path, path.name)
    except InputError as error:
        if "--sheet" in error.for_command_line:  # any other workbook that is refused may be too large to open
            preview["sheets"] = _sheets(path)
        raise
    preview["sheets"] = _sheets(path)
    fields = table.fields()
    preview["role"] = role = preview["role"] or _likely_role(fields)
    preview["columns"] = _columns(fields)
    try:
        if role == "fact_checks":
            meanings = _show_fact_checks(preview, path, reader, fields)
        else:
            posts = reader.read(path, _USES[role])
            meanings = _show_posts(preview, posts, fields)
    finally:
        preview["found"] |= _columns_named_in(notes)
        if role in ("labels", "fact_checks"):
            _show_values(preview, fields, options, meanings if len(meanings) == len(table) else [])


def is_shown_otherwise(note: str) -> bool:
    return bool(_READ_FROM.search(note)) or "reach counts" in note


def _likely_role(fields: Fields) -> str:
    names = {plain(name) for name, _ in fields}
    if find_usual(fields, HINT):
        return "hints"
    is_rated = any(any(texts_of(fields[i][1])) for i in find_usual(fields, LABEL))
    has_claims = bool(names & {"claim", "claims"}) and "text" not in names
    if has_claims or any(map(_OF_FACT_CHECKS.search, names)) or "@graph" in dict(fields):
        return "fact_checks"
    return "labels" if is_rated else "posts"


def _columns(fields: Fields) -> list[dict[str, str]]:
    """A column whose name repeats, or that has none, is chosen by its number."""
    repeats = Counter(name for name, _ in fields)
    return [
        {
            "value": name if name and repeats[name] == 1 else str(number),
            "name": _cut(name) or f"column {number}",
            "example": _cut(next(filter(None, texts_of(column[:_SAMPLED_ROWS])), "")),
        }
        for number, (name, column) in enumerate(fields[:_MOST_COLUMNS], 1)
    ]


def _show_posts(preview: Preview, posts: Posts, fields: Fields) -> list[str]:
    """Return what each row's label means."""
    answers: Sequence[Any] | None = posts.labels or posts.hints
    pictures = posts.images if posts.image_place else [()] * len(posts)
    usable = [i for i in range(len(posts)) if (answers[i] is not None if answers else posts.texts[i] or pictures[i])]
    meanings = list(map(_meaning, posts.labels or []))
    shown = posts.take(usable[:_ROWS])
    cells = {
        "text_column": [posts.texts[i] or (_PICTURE if pictures[i] else "") for i in usable[:_ROWS]],
        "id_column": shown.ids,
        "date_column": [date.replace("NaT", "").replace("T", " ")[:16] for date in shown.dates.astype(str)],
        "author_column": shown.authors,
        "reach_column": [f"{reach:,.0f}".replace("nan", "") for reach in shown.reach],
        "label_column": [VERDICTS[label] for label in shown.labels or [] if label is not None],
        "hint": ["" if hint.chance is None else f"{hint.chance:.0%}" for hint in shown.hints or [] if hint],
    }
    preview["cells"] = {name: list(map(_cut, column)) for name, column in cells.items()}
    preview["found"] |= {"id_column": _column_of(posts.ids, fields), "reach_column": posts.reach_unit}
    has_bare_ids = bool(answers) and not all(posts.texts[i] for i in usable)
    preview |= {"count": len(usable), "rows": len(posts), "has_bare_ids": has_bare_ids}
    return meanings


def _show_fact_checks(preview: Preview, path: Path, reader: Reader, fields: Fields) -> list[str]:
    checks = read_fact_checks([path], reader)
    claims, ratings = [check.claim for check in checks], [check.rating for check in checks]
    preview["cells"] = {
        "text_column": list(map(_cut, claims[:_ROWS])),
        "label_column": [check.verdict for check in checks[:_ROWS]],
    }
    preview["found"] |= {"text_column": _column_of(claims, fields), "label_column": _column_of(ratings, fields)}
    preview |= {"count": len(checks), "rows": len(checks)}
    meanings = [_meaning(LABEL_OF_VERDICT[check.verdict]) for check in checks]
    preview["values"] = _values(ratings, meanings)
    return meanings


def _show_values(preview: Preview, fields: Fields, options: ReadOptions, meanings: list[str]) -> None:
    named = [*options.label_column, preview["found"].get("label_column") or ""]
    found = chosen_columns([name for name, _ in fields], list(filter(None, named))) or find_usual(fields, LABEL)
    if len(found) == 1 and not preview.get("values"):
        name, column = fields[found[0]]
        preview["found"].setdefault("label_column", name)
        preview["values"] = _values(texts_of(column), meanings)
        for one in preview["values"]:
            one["means"] = one["means"] or _plain_meaning(one["value"], name, preview["role"])


def _plain_meaning(word: str, column: str, role: str) -> str | None:
    """In a file that is refused for one word, the others need no answer."""
    if role == "fact_checks":
        verdict = usual_verdict(word)
        return verdict and _meaning(LABEL_OF_VERDICT[verdict])
    with suppress(InputError):
        return _meaning(parse_labels([word], column, ReadOptions(), "")[0])
    return None


def _meaning(label: int | None) -> str:
    return "skip" if label is None else VERDICTS[label]


def _values(cells: list[str], meanings: list[str]) -> list[dict[str, Any]]:
    words = [cell.strip() for cell in cells]
    meaning_of = dict(zip(words, meanings, strict=False))
    counts = Counter(word for word in words if 0 < len(word) <= _LONGEST_CELL)
    return [{"value": word, "count": n, "means": meaning_of.get(word)} for word, n in counts.most_common(_MOST_VALUES)]


def _columns_named_in(notes: list[str]) -> dict[str, str]:
    said = filter(None, map(_READ_FROM.search, notes))
    return {
        _OPTION_OF.get(one[1], f"{one[1]}_column"): _cut(one[2].removeprefix("'").removesuffix("'")) for one in said
    }


def _column_of(values: list[str], fields: Fields) -> str:
    """Name the column that the first rows' values were copied from."""
    first = values[:_ROWS]
    same = (name for name, column in fields if [cell.strip() for cell in texts_of(column[:_ROWS])] == first)
    return next(same, "") if any(first) else ""


def _sheets(path: Path) -> list[str]:
    with suppress(CalamineError):
        return CalamineWorkbook.from_path(path).sheet_names if path.suffix.lower() == ".xlsx" else []
    return []


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + "…"
