from concurrent.futures import ThreadPoolExecutor

import pytest
from planted import texts, topic
from servers import ask, running

import infodemic
from infodemic.app.web.address import Address

TOKEN = "sixteen-letters!"
SIGNED = {"Authorization": f"Bearer {TOKEN}"}


@pytest.fixture(scope="module")
def port(finished_run):
    with running("serve", finished_run, "--token", TOKEN) as (_, port):
        yield port


def test_many_clients_get_the_commands_scores(port, finished_run):
    posts, detector = texts(topic("new", 96, seed=7)), infodemic.load(finished_run)
    with ThreadPoolExecutor(32) as clients:
        answers = list(clients.map(lambda post: ask(port, "/score", {"texts": [post, " ", None]}, **SIGNED)[1], posts))
    first, *empty = zip(*(answer["results"] for answer in answers), strict=True)
    assert [result["misinfo_score"] for result in first] == pytest.approx(detector.predict_proba(posts), abs=1e-4)
    assert [result["misinfo_flag"] for result in first] == detector.predict(posts).tolist()
    assert all(result == {"misinfo_score": None, "misinfo_flag": None} for results in empty for result in results)
    assert "infodemic_posts_total 96.0" in ask(port, "/metrics", **SIGNED)[1]


def test_a_post_that_cannot_be_read_gets_a_reason_in_place_of_a_score(port):
    (result,) = ask(port, "/score", {"texts": ["自来水今天早上变蓝了"]}, **SIGNED)[1]["results"]
    assert result["misinfo_score"] is result["misinfo_flag"] is None and "Chinese" in result["misinfo_unread"]


@pytest.mark.parametrize(
    ("body", "headers", "status"),
    [
        ({"texts": []}, {}, 200),
        ({"texts": ["a"] * 1001}, {}, 413),
        ("{}", {"Content_Length": "99000000"}, 413),
        ({"texts": "a"}, {}, 422),
        ({"texts": [1]}, {}, 422),
        ("{", {}, 422),
        (b"\xff\xfe\xfd", {}, 422),
        ("[" * 100_000, {}, 422),
        ({"texts": ["a"]}, {"Origin": "http://other.example"}, 403),
        ({"texts": ["a"]}, {"Sec_Fetch_Site": "cross-site"}, 403),
        ({"texts": ["a"]}, {"Origin": "https://proxy.example", "Sec_Fetch_Site": "same-origin"}, 200),
        ({"texts": ["half an emoji \ud83d"]}, {}, 200),
        ({"texts": ["a"]}, {"Authorization": "Bearer wrong"}, 401),
    ],
    ids=range(13),
)
def test_refusals_give_a_reason(port, body, headers, status):
    found, answer = ask(port, "/score", body, **SIGNED | headers)
    assert found == status and (status == 200 or isinstance(answer["detail"], str))


def test_only_health_is_open(port):
    assert [ask(port, path)[0] for path in ("/health", "/model", "/metrics", "/openapi.json")] == [200, 401, 401, 401]
    assert ask(port, "/model", **SIGNED)[1]["method"] == "fast"
    assert "/score" in ask(port, "/openapi.json", **SIGNED)[1]["paths"]


def test_a_port_in_use_and_an_open_address_are_refused(port, finished_run, cli):
    code, _, notes = cli("serve", finished_run, "--port", port)
    assert code == 2 and "another --port" in notes
    with pytest.raises(infodemic.InputError, match="needs a token"):
        Address.checked("0.0.0.0", 0, None)
