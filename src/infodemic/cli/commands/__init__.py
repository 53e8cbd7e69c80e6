"""The commands, in the order of `--help`."""

import importlib

import typer

_MODULES = {
    "adapt": "adapting", "ask": "asking", "match": "matching", "spread": "spreading", "train": "adapting",
    "score": "scoring", "export": "scoring", "evaluate": "scoring", "cleanse": "checking", "audit": "checking",
    "review": "reviewing", "report": "claims", "serve": "serving", "claims": "claims", "datasets": "datasets",
    "cache": "cache",
}  # fmt: skip
"""Each module has a function of the command's name, or for a group of commands `NAME_app`."""


def program(wanted: str | None = None) -> typer.Typer:
    """If `wanted` is a command, only its code is imported. The others' takes a fifth of the time to score one post."""
    app = typer.Typer(
        help="Find what to review first on a new topic, before it has labels. It judges text, not facts.",
        callback=lambda: None,  # or a lone command would be run without its name
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for name in [wanted] if wanted in _MODULES else _MODULES:
        module = importlib.import_module(f"{__name__}.{_MODULES[name]}")
        if group := getattr(module, f"{name}_app", None):
            app.add_typer(group, name=name)
        else:
            app.command()(getattr(module, name))
    return app
