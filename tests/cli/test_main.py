import os
import subprocess
import sys

import pytest
import typer
from planted import write_csv

from infodemic import InputError
from infodemic.cli.commands import program
from infodemic.cli.options import refuse_repeats

PROGRAM = typer.main.get_command(program())


def options_of(command, path=()):
    yield from ((path, option) for option in command.params if option.param_type_name == "option")
    for name, inner in getattr(command, "commands", {}).items():
        yield from options_of(inner, (*path, *["DIR"] * (path == ("claims",)), name))


def test_every_option_given_twice_is_either_collected_or_refused():
    options = list(options_of(PROGRAM))
    assert {("score",), ("datasets", "fetch")} <= {path for path, _ in options}
    for path, option in options:
        name = option.opts[0]
        first, second = ([name], [name]) if option.is_flag else ([name, "a"], [f"{name}=b"])
        refuse_repeats(PROGRAM, [*path, *first])
        if option.multiple:
            refuse_repeats(PROGRAM, [*path, *first, *second])
        else:
            with pytest.raises(InputError, match="given 2 times") as refusal:
                refuse_repeats(PROGRAM, [*path, *first, *second])
            assert refusal.value.for_command_line.startswith(name)


def test_a_repeated_option_is_one_message_and_a_value_is_no_option(cli):
    code, _, notes = cli("score", "run", "--out", "a.csv", "posts.csv", "--out", "b.csv")
    assert (code, notes) == (
        2,
        "Error: --out: expected it once, but it is given 2 times. Keep the one that you mean.\n",
    )
    refuse_repeats(PROGRAM, ["score", "--text-column", "--out", "--out", "a.csv", "--", "--out"])


@pytest.mark.parametrize(("arguments", "expected"), [("adapt --help", "--target"), ("audit posts.csv", "疫苗")])
def test_redirected_output_is_utf8_whatever_the_code_page(tmp_path, arguments, expected):
    write_csv(tmp_path / "posts.csv", [("疫苗里有芯片", "fake"), ("疫苗里有芯片", "real")])
    command = [sys.executable, "-m", "infodemic", *arguments.split()]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
    assert done.returncode == 0 and expected in done.stdout.decode("utf-8")
