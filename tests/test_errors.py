import pickle

import pytest

import infodemic
from infodemic.errors import InputError


@pytest.mark.parametrize(
    ("written", "in_python"),
    [
        ("Name it with --text-column, or add --no-header.", "Name it with `text_column`, or add `no_header`."),
        ("--from brings the run's encoder (--encoder)'s", "`from_model` brings the run's encoder (`encoder`)'s"),
        ("Run `infodemic train --method svm`, or add --seed", "Run `infodemic train --method svm`, or add `seed`"),
        ("""Found 'a --cell' and "it's --odd" in my--file.csv""",) * 2,
    ],
)
def test_python_callers_read_keywords_and_their_own_text_is_unchanged(written, in_python):
    error = pickle.loads(pickle.dumps(InputError(written)))
    assert (str(error), error.for_command_line) == (in_python, written)


def test_one_mistake_is_worded_for_each_kind_of_caller(cli, tmp_path):
    with pytest.raises(InputError, match=r"^`budget`: "):
        infodemic.score(tmp_path, ["a post"], budget=0)
    assert "Error: --budget: " in cli("score", tmp_path, "posts.csv", "--out", "scored.csv", "--budget", 0)[2]
