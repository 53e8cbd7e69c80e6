"""The rounds that `adapt` runs, with a Python function as the model."""

import numpy as np
import pytest
from chat_server import answer_lines, claims_in, opinion, posts_in
from planted import texts, topic

from infodemic import InputError, adapt
from infodemic.asking.readers import ChatHints
from infodemic.detect.methods.fast.settings import FastSettings
from infodemic.records.claims import Claim
from infodemic.records.hints import Hint
from infodemic.records.labelled import Labelled
from infodemic.text.repeats import post_key
from infodemic.workflows.asking import read_in_rounds, reader_for

POSTS = list(dict.fromkeys(texts(topic("new", 150))))


@pytest.fixture
def saved():
    return {}


@pytest.fixture
def read(encoder, saved):
    def call(function, posts=POSTS, count=1000, hints=None, known=(), labelled=()):
        reader, labels = reader_for(function, None, None), Labelled.of(labelled, [1] * len(labelled))
        settings = FastSettings(encoder=encoder)
        return read_in_rounds(posts, reader, count, settings, hints or {}, known, labels, saved.update)

    return call


def test_a_function_sees_at_most_count_posts_that_are_new_and_differ(read, saved):
    rounds = []

    def model(posts):
        rounds.append(posts)
        return np.array([opinion(post)[0] for post in posts])

    posts, hints = [*POSTS, *(f"RT @a: {post}!" for post in POSTS), ""], {POSTS[0]: Hint(), POSTS[1]: Hint(0.5)}
    new = read(model, posts, 100, hints, labelled=POSTS[2:30])
    shown = [post_key(post) for one in rounds for post in one]
    assert len(rounds) > 1 and len(shown) == len(set(shown) - set(map(post_key, POSTS[:30]))) == 100
    assert new == saved == {post: Hint(opinion(post)[0]) for one in rounds for post in one}


def test_each_kind_of_answer_is_taken_and_a_bad_one_spoils_no_other(read, caplog):
    given = [0.25, True, None, float("nan"), {"hint": 0.5, "stance": "Disputes", "claim": " A\nb."}, {"claim": "C."}]
    given += [1.5, "high", {"chance": 1}, {"claim": 3}]
    new = read(lambda posts: given, list("abcdefghij"))
    expected = [Hint(0.25), Hint(1), Hint(), Hint(), Hint(0.5, "A b.", "disputes"), Hint(None, "C."), *[Hint()] * 4]
    assert list(new.values()) == expected and "4 of its answers are not" in caplog.text


@pytest.mark.parametrize("returned", [None, 0.5, [0.5], "ab", {"a": 1, "b": 0}, ["high", "low"]])
def test_a_function_that_returns_the_wrong_thing_is_named_and_marks_no_post(read, saved, returned):
    with pytest.raises(InputError, match="<lambda>: expected"):
        read(lambda posts: returned, ["a", "b"])
    assert not saved


def test_what_was_answered_before_a_function_fails_is_saved(read, saved):
    def chat(prompt):
        return 1 / 0 if saved else answer_lines(posts_in(prompt))

    with pytest.raises(ZeroDivisionError):
        read(ChatHints(chat))
    assert len(saved) == 20


def test_a_chat_function_is_told_the_models_claims_and_no_post_that_was_not_counted(read):
    prompts = []

    def chat(prompt):
        prompts.append(prompt)
        return "\n".join(f'[{number}, 0.9, "repeats", "C1"]' for number in posts_in(prompt))

    known = [Claim(1, "a private post"), Claim(2, "The dam broke.", True, ("another private post",))]
    assert read(ChatHints(chat), ["it broke"], known=known) == {"it broke": Hint(0.9, "The dam broke.", "repeats")}
    assert claims_in(prompts[0]) == {"C1": "The dam broke."} and "private" not in prompts[0]


def test_a_claim_that_a_model_named_yesterday_yields_to_a_new_one(read):
    old, new = (
        [f"poison chip poison chip n{i}" for i in range(20)],
        [f"budget vote budget vote n{i}" for i in range(10)],
    )
    known = [Claim(1, "The water holds a chip.", True, tuple(old[:5]))]
    for claims, first in (([], old), (known, new)):
        assert set(read(lambda posts: [0.5], old[5:] + new, 1, known=claims)) <= set(first)


def test_the_adapter_is_itself_a_function_of_texts():
    hints = ChatHints(lambda prompt: answer_lines({n: post for n, post in posts_in(prompt).items() if post != "no"}))
    chip = {"hint": 0.9, "claim": "The water holds a chip.", "stance": "repeats"}
    assert hints(["chip", "no", "chip"]) == [chip, None, chip]


def test_there_is_one_reader_at_most():
    assert reader_for("hints.csv", None, None) is None and reader_for(None, "http://localhost:1", "m").name == "m"
    for given, message in (((len, "http://localhost:1", "m"), "Keep one"), ((None, None, "m"), "no `url`")):
        with pytest.raises(InputError, match=message):
            reader_for(*given)


def test_adapt_asks_a_server_once_and_then_only_about_what_is_new(server, tmp_path, encoder):
    given = {"out": tmp_path / "run", "url": server.url, "model": "judge", "encoder": encoder}
    for _ in range(2):
        adapt(POSTS, count=60, **given)
    assert len(server.posts) == len(set(server.posts)) == 60
    same_again, new = texts(topic("new", 60, seed=5)), [f"rigged stolen traitor vote n{i}" for i in range(12)]
    adapt([*same_again, *new], count=1, **given)
    assert server.posts[-1] in new and claims_in(server.bodies[-1]["messages"][-1]["content"])
