"""Listing and editing a run folder's claims."""

import json
from pathlib import Path
from typing import Annotated

import typer

from infodemic.cli.display import printable
from infodemic.cli.parameters import Json
from infodemic.cli.run_display import claim_lines
from infodemic.workflows.workspace import Workspace

claims_app = typer.Typer()

_Claim = Annotated[int, typer.Argument(metavar="ID")]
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
    context.obj = workspace = Workspace(folder, author)
    if context.invoked_subcommand is None:
        rows = workspace.claims().to_dicts()
        lines = claim_lines(rows, workspace.summary().get("reach_unit")) or ["There are no claims yet."]
        print(json.dumps(rows, indent=2) if as_json else printable("\n".join(lines)))


@claims_app.command()
def merge(context: typer.Context, ids: Annotated[list[int], typer.Argument(metavar="ID ID...")]) -> None:
    """Make one claim of several. It keeps the first number."""
    context.obj.merge(*ids)
    print(f"Merged into claim {ids[0]}.")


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
    context.obj.set(claim, text=text, verdict=verdict, status=status, owner=owner, note=note)
    print(f"Changed claim {claim}.")


@claims_app.command()
def undo(context: typer.Context) -> None:
    """Take back the last edit that still stands."""
    step = context.obj.undo()
    undone = [row for row in context.obj.judgements().to_dicts() if row["step"] == step]
    kinds = ", ".join(dict.fromkeys(row["kind"] for row in undone))
    print(printable(f"Took back {undone[0]['author']}'s edit of claim {undone[0]['claim_id']}: {kinds}."))
