"""The commands, in the order of `--help`."""

import typer

from infodemic.cli.commands.adapting import adapt, train
from infodemic.cli.commands.asking import ask
from infodemic.cli.commands.cache import cache_app
from infodemic.cli.commands.checking import audit, cleanse
from infodemic.cli.commands.claims import claims_app, report
from infodemic.cli.commands.datasets import datasets_app
from infodemic.cli.commands.matching import match
from infodemic.cli.commands.reviewing import review
from infodemic.cli.commands.scoring import evaluate, export, score
from infodemic.cli.commands.serving import serve
from infodemic.cli.commands.spreading import spread

app = typer.Typer(
    help="Find what to review first on a new topic, before it has labels. It judges text, not facts.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (adapt, ask, match, spread, train, score, export, evaluate, cleanse, audit, review, report, serve):
    app.command()(command)
app.add_typer(claims_app, name="claims")
app.add_typer(datasets_app, name="datasets")
app.add_typer(cache_app, name="cache")
