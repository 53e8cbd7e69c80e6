"""Listing and editing a run folder's claims."""

import json
from functools import cache
from pathlib import Path
from typing import Annotated, Any, cast

import typer
from typer.core import TyperGroup

from infodemic.cli.display import printable
from infodemic.cli.parameters import Json
from infodemic.cli.run_display import claim_lines
from infodemic.errors import InputError, counted
from infodemic.files import whole_file
from infodemic.records.fact_checks import FactCheck, Verdict
from infodemic.store.run_folder import Store
from infodemic.workflows.workspace import Workspace


class _FolderFirst(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """A group takes its options only before its argument, and people type `claims DIR --json`."""
        if args and not args[0].startswith("-"):
            end = next((i for i, word in enumerate(args) if i and word in self.commands), len(args))
            args = [*args[1:end], args[0], *args[end:]]
        return super().parse_args(ctx, args)


claims_app = typer.Typer(cls=_FolderFirst)

_Claim = Annotated[int, typer.Argument(metavar="ID")]
_Posts = Annotated[list[str], typer.Argument(metavar="POST...", help="Each post's id, or its whole text.")]
_EXPORT = b'{\n  "@context": "https://schema.org",\n  "@graph": ['
"""How an earlier export begins."""
_Text = Annotated[str | None, typer.Option(metavar="TEXT")]


@claims_app.callback(invoke_without_command=True)
def claims(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The --out of adapt.")],
    author: Annotated[
        str | None, typer.Option(metavar="NAME", help="The name on an edit. Default: your login.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the claims of every day, or edit one. Edits hold in every later run."""
    context.obj = cache(lambda: Workspace(folder, author))  # Opened on use, so that an edit's --help needs no folder.
    if context.invoked_subcommand is None:
        rows, run = context.obj().claims().to_dicts(), Store(folder.expanduser()).last_run(adapting=True)
        lines = claim_lines(rows, run.figures.get("reach_unit") if run else None) or ["There are no claims yet."]
        print(json.dumps(rows, indent=2) if as_json else printable("\n".join(lines)))


@claims_app.command()
def merge(context: typer.Context, ids: Annotated[list[int], typer.Argument(metavar="ID ID...")]) -> None:
    """Make one claim of several. It keeps the first number."""
    print(f"Merged into claim {context.obj().merge(*ids).claim}.")


@claims_app.command("set")
def set_fields(
    context: typer.Context,
    claim: _Claim,
    text: Annotated[str | None, typer.Option(help="The claim, in your words.")] = None,
    verdict: Annotated[str | None, typer.Option(metavar="WORD", help="misinformation, reliable or unsure.")] = None,
    status: Annotated[str | None, typer.Option(metavar="WORD", help="new, checking, published or ignored.")] = None,
    owner: Annotated[str | None, typer.Option(metavar="NAME", help="Who has it.")] = None,
    note: _Text = None,
) -> None:
    """Set any of these on a claim. An empty value clears one."""
    context.obj().set(claim, text=text, verdict=verdict, status=status, owner=owner, note=note)
    print(f"Changed claim {claim}.")


@claims_app.command()
def split(context: typer.Context, claim: _Claim, posts: _Posts) -> None:
    """Make a new claim of some of a claim's posts."""
    print(f"Made claim {context.obj().split(claim, context.obj().texts_of(posts, claim)).claim}.")


@claims_app.command()
def move(
    context: typer.Context,
    claim: Annotated[int, typer.Argument(metavar="ID", help="The claim, or 0 to take the posts out of theirs.")],
    posts: _Posts,
    stance: Annotated[str, typer.Option(metavar="WORD", help="repeats, disputes or unclear.")] = "repeats",
) -> None:
    """Put posts in a claim, or change their stance toward it."""
    context.obj().move(context.obj().texts_of(posts), claim or None, stance)
    print(f"Moved to claim {claim}." if claim else "Taken out of their claims.")


@claims_app.command()
def watch(context: typer.Context, text: Annotated[str, typer.Argument(metavar="SENTENCE")]) -> None:
    """Make a claim from a sentence. Each run from now on looks for its posts."""
    print(f"Made claim {context.obj().watch(text).claim}.")


@claims_app.command("fact-check")
def fact_check(
    context: typer.Context,
    claim: _Claim,
    url: Annotated[str, typer.Option(help="Attach the fact-check at this address.")] = "",
    rating: Annotated[
        str, typer.Option(metavar="WORD", help="Its finding: debunked, confirmed or neither.")
    ] = "debunked",
    reject: Annotated[bool, typer.Option("--reject", help="The claim's present fact-check does not fit it.")] = False,
) -> None:
    """Attach a fact-check to a claim, or reject the one that it was matched to."""
    if reject == bool(url):
        raise InputError("Expected either --url or --reject.")
    wording = dict(context.obj().claims().select("claim_id", "claim").rows()).get(claim, "")
    context.obj().fact_check(claim, None if reject else FactCheck(url, wording, url=url, verdict=cast(Verdict, rating)))
    print(f"Changed claim {claim}.")


@claims_app.command()
def undo(context: typer.Context) -> None:
    """Take back the last edit that still stands."""
    step = context.obj().undo().step
    undone = [row for row in context.obj().judgements().to_dicts() if row["step"] == step]
    kinds = ", ".join(dict.fromkeys(row["kind"] for row in undone))
    print(printable(f"Took back {undone[0]['author']}'s last edit: {kinds}."))


@claims_app.command()
def export(
    context: typer.Context, file: Annotated[Path, typer.Argument(metavar="FILE", help="A new .json file.")]
) -> None:
    """Write the verdicts as ClaimReview JSON-LD, which --fact-checks reads."""
    reviews, path = context.obj().claim_reviews(), file.expanduser()
    if not reviews["@graph"]:
        raise InputError("No claim has a verdict yet. Give one with `infodemic claims DIR set ID --verdict WORD`.")
    if path.suffix.lower() not in (".json", ".jsonld") or (path.exists() and not path.read_bytes().startswith(_EXPORT)):
        raise InputError(f"Expected a new .json file or an earlier export, but found {file}. Choose another name.")
    with whole_file(path) as draft:
        draft.write_text(json.dumps(reviews, indent=2, ensure_ascii=False) + "\n", encoding="utf-8", newline="\n")
    print(f"Wrote {counted(len(reviews['@graph']), 'verdict')}: {file}")


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The --out of adapt.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The .html file to write.")],
    pseudonyms: Annotated[bool, typer.Option("--pseudonyms", help="Name no account, and link to no post.")] = False,
) -> None:
    """Write a copy of the report, such as one for sending outside."""
    Workspace(folder).report(out, pseudonyms)
    print(f"Report: {out}")
