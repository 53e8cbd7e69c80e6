"""`match`."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl
from pydantic import Field

from infodemic.claims.matching import MATCH_COLUMNS, MIN_SIMILARITY, Match, match_columns, match_posts
from infodemic.encoders.defaults import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, choose_encoder, load_embedder
from infodemic.errors import InputError
from infodemic.garbage import seldom_collected
from infodemic.records.fact_checks import FactCheck
from infodemic.records.table import Table
from infodemic.settings import EncoderSettings
from infodemic.sources.fact_checks import read_fact_checks
from infodemic.sources.files.formats import STANDARD_STREAM
from infodemic.sources.files.in_memory import frame_with, is_frame
from infodemic.sources.files.writing import print_chunks, write_chunks
from infodemic.sources.options import ReadOptions
from infodemic.sources.reader import Input, Reader, each_input
from infodemic.text.cleaning import clean
from infodemic.text.language import english_share
from infodemic.text.repeats import distinct_texts
from infodemic.workflows.pictures import Pictures
from infodemic.workflows.scoring import PathLike, check_output
from infodemic.workflows.streaming import unused_name

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

_TYPES = dict.fromkeys(MATCH_COLUMNS, pl.String) | {"fact_check_similarity": pl.Float64}


class _MatchSettings(EncoderSettings):
    min_similarity: float = Field(MIN_SIMILARITY, ge=0, le=1)


@seldom_collected()
def match(
    posts: Input,
    fact_checks: Input,
    out: PathLike | None = None,
    *,
    min_similarity: float = MIN_SIMILARITY,
    encoder: PathLike | None = None,
    device: str = "auto",
    **read_options: Any,
) -> "list[Match | None] | pl.DataFrame | pd.DataFrame":
    """Return each post's best fact-check or None, or for a data frame a copy with `fact_check`, `stance` and the rest.

    `fact_checks` is a file, a data frame, a list of either, or a list of debunked claims.
    With `out`, also write the rows with those columns. "-" is standard input or output.
    """
    settings = _MatchSettings.parse({"min_similarity": min_similarity, "encoder": encoder, "device": device}, "match")
    reader = Reader(ReadOptions.parse(read_options, "match"), several=True)
    checks = read_fact_checks(each_input(fact_checks, may_be_posts=True), reader)
    if not checks:
        raise InputError("--fact-checks: expected a file of checked claims, but none is given.")
    path = None if out is None else Path(out).expanduser()
    with reader.stream(posts) as stream:
        reader.check_options()
        if path and path != Path(STANDARD_STREAM):
            check_output(stream.outline, path, reader.paths, stream.rows)
        stream = Pictures().added_to_stream(stream)
        texts = [text for chunk in stream.chunks() for text in chunk.texts]
        embedder = load_embedder(_encoder_for(texts, checks, settings.encoder), device=settings.device)
        matches = match_posts(texts, checks, embedder, min_similarity=settings.min_similarity)

        outline = _with_matches(stream.outline, [None] * len(stream.outline))
        tables = (_with_matches(chunk.table, matches[rows]) for rows, chunk in stream.numbered())
        if path == Path(STANDARD_STREAM):
            print_chunks(outline, tables, stream.suffix)
        elif path:
            write_chunks(outline, tables, path)
    log.info("%s", _summary(matches))
    if is_frame(posts):
        return frame_with(posts, _renamed(list(map(str, posts.columns))), _columns(matches))
    return matches


def _encoder_for(texts: list[str], checks: Sequence[FactCheck], named: str | None) -> str:
    name = choose_encoder(distinct_texts(texts), named)
    if not named and name == ENGLISH_ENCODER and english_share([clean(c.claim, "light") for c in checks]) < 0.5:
        log.info("Most fact-checks are not in English, so the encoder is %s.", MULTILINGUAL_ENCODER)
        return MULTILINGUAL_ENCODER
    return name


def _with_matches(table: Table, matches: Sequence[Match | None]) -> Table:
    renamed = _renamed(table.names)
    names = [*(renamed.get(name, name) for name in table.names), *MATCH_COLUMNS]
    return replace(table, names=names, columns=[*table.columns, *_columns(matches)])


def _renamed(names: list[str]) -> dict[str, str]:
    """A column of the user's, such as their own `stance`, is kept as `stance_previous`."""
    return {name: unused_name(f"{name}_previous", names) for name in MATCH_COLUMNS if name in names}


def _columns(matches: Sequence[Match | None]) -> list[pl.Series]:
    return [pl.Series(name, cells, _TYPES[name]) for name, cells in match_columns(matches).items()]


def _summary(matches: Sequence[Match | None]) -> str:
    found = [match for match in matches if match]
    if not found:
        return f"Posts that match a fact-check: 0 of {len(matches):,}. A lower --min-similarity shows the nearest."
    sides = Counter(match.stance for match in found)
    debunked = sum(match.stance == "repeats" and match.fact_check.verdict == "debunked" for match in found)
    return (
        f"Posts that match a fact-check: {len(found):,} of {len(matches):,}. Repeating its claim: {sides['repeats']:,} "
        f"({debunked:,} a debunked one). Disputing it: {sides['disputes']:,}. Unclear: {sides['unclear']:,}. "
        "These are guesses from the text, so read a post before you act on it."
    )
