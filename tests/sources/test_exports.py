"""Each platform's and labelling tool's export gives its whole posts, and only those."""

import json
import logging
import re
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from infodemic import InputError
from infodemic.sources.fact_checks import read_fact_checks
from infodemic.sources.files import formats
from infodemic.sources.files.writing import write_table
from infodemic.sources.options import ReadOptions
from infodemic.sources.platforms import LAYOUTS, exports_in
from infodemic.sources.reader import Reader

EXPORTS = Path(__file__).parent / "exports"
A = "The mayor is hiding the truth about the Elmwick reservoir, wake up"
B = "Bottled water is free at the Elmwick library until six"
C = "Secret agents poisoned the wells and the papers will not print it"
D = "The lab will publish its next water test on Friday"
FLAT = [json.loads(line) for line in (EXPORTS / "twarc2_flat_retweet.jsonl").read_text("utf-8").splitlines()]

TEXTS = {
    "4cat.csv": [A, f"{B}\n\n{D}"],
    "bluesky_feed.json": [A, B],
    "claim_review_feed.json": [A, C, B, D],
    "crowdtangle.csv": [A, B, ""],
    "discord.json": [A, B, ""],
    "instagram_zeeschuimer.ndjson": [A, B, ""],
    "mastodon_outbox.json": [A, ""],
    "mastodon_statuses.json": ["Bottled water is free at the #Elmwick library\nOpen until six", C, D],
    "meltwater.csv": [A, C, f"Water update\n\n{B}"],
    "RC_sample.zst": [A, B],
    "reddit_listing.json": [A, ""],
    "reddit_submissions.ndjson": [f"{A}\n\nThoughts?", C, B],
    "snscrape.jsonl": [A, B],
    "telegram_all_chats.json": [A, B, C],
    "telegram_result.json": [B, A, D],
    "tiktok_zeeschuimer.ndjson": [A, B, C],
    "twarc2.csv": [f"{B}\n\n{D}", A],
    "twarc2_flat_retweet.jsonl": [FLAT[0]["referenced_tweets"][0]["text"], B, FLAT[2]["note_tweet"]["text"]],
    "twarc2_page_with_errors.jsonl": [A, B, C],
    "twarc2_page_with_includes.jsonl": [A, B],
    "tweets.js": [A, B],
    "whatsapp_chat.txt": [B, "FORWARD THIS\nSecret agents poisoned the wells\nand the papers will not print it", D],
    "whatsapp_ios.txt": ["", f"Note: {B}\n\n{D}", "", A],
    "wordpress_posts.json": [f"Water & wells\n\n{A}\n{C}"],
    "x_v1.jsonl": [A, A, B],
    "x_zeeschuimer.ndjson": [A, B],
    "youtube_comment_threads.json": [A, B],
    "youtube_data_tools.csv": [f"{B}\nIt's true"],
}
FOUR_AND_FOUR = [1] * 4 + [0] * 4
LABELS = {
    "claim_review_feed.json": [1, 1, 0, None],
    "doccano_export.jsonl": [*FOUR_AND_FOUR, None],
    "google_fact_check.json": FOUR_AND_FOUR,
    "label_studio_export.json": FOUR_AND_FOUR,
    "prodigy_binary.jsonl": [1] * 5 + [0] * 6 + [1, None],
    "prodigy_one_label.jsonl": FOUR_AND_FOUR,
}
SELF_CONTAINED = sorted(TEXTS.keys() - {"twarc2_page_with_includes.jsonl"})
"""Whose rows hold all of their text. A page keeps reposted posts apart from its rows."""

DATES = [f"2024-03-25T{time}:00" for time in ("09:15", "12:30", "18:45", "22:05")]
COUNTS, SHORT_IDS = [900, 40, 700, 10], ["101", "102", "103", "104"]
LONG_IDS = [f"9000000000000000{number}" for number in SHORT_IDS]
ACCOUNTS, MEMBERS = ["acct1", "acct2", "acct1", "acct3"], ["Member One", "Member Two", "Member One", "Member Three"]


def links(form, ids=LONG_IDS):
    return list(map(form.format, ACCOUNTS, ids))


LINKS = links("https://example.com/{}/status/{}")
TWEETS = {"ids": LONG_IDS, "reach": COUNTS, "reach_unit": "reposts and likes", "authors": ACCOUNTS, "links": LINKS}
WEIBO = {"ids": [f"9000000000000{n}" for n in SHORT_IDS], "reach": COUNTS, "reach_unit": "reposts and likes"}
NOTES = {
    "tests": "Every test of the Elmwick reservoir is public.",
    "library": "The library does hand out bottled water.",
    "wells": "No poison was found in the wells.",
    "lab": "The lab has named Friday for its next test.",
}
WHOLE = {
    "talkwalker.xlsx": TWEETS | {"ids": [""] * 4, "reach": [900, 40, 900, 10], "reach_unit": "people reached"},
    "facepager.csv": {"rows": [1, 2, 3, 4], "length": 6, "ids": [f"9001_{n}" for n in SHORT_IDS]},
    "telethon.json": {"rows": [3, 2, 1, 0], "length": 5, "ids": SHORT_IDS, "reach": COUNTS, "reach_unit": "views"},
    **dict.fromkeys(["minet.csv", "twint_windows_zone.csv", "twint_ist.csv", "twint_cst_china.csv"], TWEETS),
    "brandwatch.csv": TWEETS
    | {
        "ids": ["a" * 29 + n for n in SHORT_IDS],
        "reach_unit": "people reached",
        "links": ["https://example.org/news/101", LINKS[1], "https://example.org/forum/103", LINKS[3]],
    },
    "brightdata_facebook.csv": TWEETS
    | {"ids": SHORT_IDS, "links": links("https://example.com/{}/posts/{}", SHORT_IDS)},
    "brightdata_x.csv": TWEETS | {"reach_unit": "views"},
    "weibo.csv": WEIBO,
    "weibo_chinese_text.csv": WEIBO
    | {
        "texts": [
            "市长在隐瞒榆湾水库的真相，醒醒吧",
            "榆湾图书馆六点前免费发放瓶装水",
            "特工在井里下了毒，报纸不肯刊登",
            "实验室将在周五公布下一次水质检测结果",
        ]
    },
    "community_notes.tsv": {
        "texts": [f"{note} https://example.org/{page}" for page, note in NOTES.items()],
        "ids": [f"900000000000000020{n}" for n in "1234"],
        "authors": [letter * 64 for letter in "ABAC"],
        "shared_links": [(f"https://example.org/{page}",) for page in NOTES],
    },
    "tiktok_search_pages.json": TWEETS | {"reach_unit": "views", "links": links("https://www.tiktok.com/@{}/video/{}")},
    **{f"whatsapp_{kind}.txt": {"authors": MEMBERS} for kind in ("old_12h", "old_24h", "android_marked_text")},
    "whatsapp_german_ios.txt": {"rows": [1, 2, 3, 4], "length": 5, "authors": MEMBERS},
    "whatsapp_export.zip": {"rows": [0, 1, 3, 4], "length": 5, "authors": MEMBERS},
    "telegram_messages.html": {
        "ids": SHORT_IDS,
        "reach": COUNTS,
        "reach_unit": "likes",
        "authors": ["Member One", "Member One", "Member Two", "Member Three"],
    },
}
"""What differs from four rows that have the texts A to D, the dates, and nothing else."""
ARCHIVES = {"tiktok_search_pages.json", "whatsapp_export.zip", "telegram_messages.html"}
FACT_CHECKS = {"claimskg.csv": "012", "factckbr.tsv": "1234"}


def read(source, use="posts", **options):
    if isinstance(source, str):
        source = EXPORTS.with_name("archives") / source if source in ARCHIVES else EXPORTS / source
    return Reader(ReadOptions(**options)).read(source, use)


def records(name):
    table = read(name).table
    return [dict(zip(table.names, row, strict=True)) for row in table.rows()]


def saved(path, values):
    path.write_text("\n".join(map(json.dumps, values)))
    return path


def test_every_sample_is_tested_and_every_layout_has_one():
    assert {path.name for path in EXPORTS.iterdir()} == {*TEXTS, *LABELS, *WHOLE, *FACT_CHECKS, "README.md"} - ARCHIVES
    found = {
        export.layout.name for name in {*TEXTS, *LABELS, *WHOLE} for export in exports_in(read(name).table.fields())
    }
    assert found == {layout.name for layout in LAYOUTS}


@pytest.mark.parametrize("name", TEXTS)
def test_texts_whole_and_in_chunks(name, caplog):
    caplog.set_level(logging.INFO, "infodemic")
    assert read(name).texts == TEXTS[name]
    assert re.search(rf"read (as an export of|from column) .* no text: {TEXTS[name].count('')}\.", caplog.text)
    with mock.patch.object(formats, "CHUNK_SIZE", 16), Reader(ReadOptions()).stream(EXPORTS / name) as stream:
        assert [text for chunk in stream.chunks() for text in chunk.texts] == TEXTS[name]


@pytest.mark.parametrize("name", LABELS)
def test_labels(name):
    assert read(name, "labelled").labels == LABELS[name]
    assert read(name, "labelled", misinfo_value="False").labels == LABELS[name]


@pytest.mark.parametrize("name", [name for name in SELF_CONTAINED if name != "mastodon_outbox.json"])
def test_an_export_reads_the_same_as_csv_and_flattened(tmp_path, name):
    write_table(read(name).table, tmp_path / "queue.csv")
    pd.json_normalize(records(name)).to_csv(tmp_path / "flat.csv", index=False)
    assert read(tmp_path / "queue.csv").texts == read(tmp_path / "flat.csv").texts == TEXTS[name]


def shuffled(value, random):
    if isinstance(value, dict):
        return {key: shuffled(value[key], random) for key in random.sample(list(value), len(value))}
    return [shuffled(item, random) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("name", sorted({*SELF_CONTAINED, *LABELS}))
@settings(max_examples=6)
@given(st.randoms(use_true_random=True), st.lists(st.sampled_from(["data", "_source", "item", "raw"]), max_size=3))
def test_fields_may_be_nested_and_in_any_order(tmp_path_factory, name, random, wrappers):
    use, rows = "labelled" if name in LABELS else "posts", records(name)
    for key in wrappers:
        rows = [{"collected": 1, "search": {"title": "Water"}, key: row} for row in rows]
    posts = read(saved(tmp_path_factory.getbasetemp() / "nested.jsonl", shuffled(rows, random)), use)
    assert (posts.texts, posts.labels) == (read(name).texts, LABELS.get(name))


@pytest.mark.parametrize(
    ("name", "reach", "unit", "link"),
    [
        ("x_v1.jsonl", [7, 0, 1], "reposts and likes", "https://x.com/i/status/30"),
        ("twarc2_page_with_includes.jsonl", [7, 1], "reposts and likes", "https://x.com/i/status/41"),
        ("x_zeeschuimer.ndjson", [70, 70], "views", "https://x.com/i/status/51"),
        ("snscrape.jsonl", [3, 1], "reposts and likes", "https://example.org/61"),
        ("4cat.csv", [4, 0], "reposts", "https://example.org/1"),
        ("bluesky_feed.json", [3, 3], "reposts and likes", "https://bsky.app/profile/did:plc:abc/post/k1"),
        ("crowdtangle.csv", [1203] * 3, "reposts and likes", "https://example.org/1"),
        ("instagram_zeeschuimer.ndjson", [1, 2, 3], "likes", "https://www.instagram.com/p/c1/"),
        ("reddit_listing.json", [7, 0], "upvotes", "https://www.reddit.com/r/elmwick/comments/a1/"),
        ("wordpress_posts.json", None, "", "https://example.org/1"),
        ("whatsapp_ios.txt", None, "", ""),
    ],
)
def test_dates_reach_and_links(name, reach, unit, link):
    posts = read(name, "target")
    assert posts.dates[0] == np.datetime64("2024-03-25T14:30:00")
    assert (None if np.isnan(posts.reach).all() else posts.reach.tolist(), posts.reach_unit) == (reach, unit)
    assert posts.links[0] == link


@pytest.mark.parametrize("name", WHOLE)
def test_every_column_of_an_export(name, caplog):
    caplog.set_level(logging.WARNING, "infodemic")
    expected = {"rows": range(4), "length": 4, "texts": [A, B, C, D], "reach": [np.nan] * 4, "reach_unit": ""}
    expected |= dict.fromkeys(["ids", "links", "authors"], [""] * 4) | dict.fromkeys(
        ["shared_links", "images"], [()] * 4
    )
    expected |= WHOLE[name]
    whole = read(name, "target")
    assert (len(whole), sum(map(bool, whole.texts))) == (expected.pop("length"), 4)
    posts = whole.take(expected.pop("rows"))
    np.testing.assert_equal({column: getattr(posts, column) for column in expected}, expected)
    assert posts.dates.astype(str).tolist() == DATES and not caplog.text
    with mock.patch.object(formats, "CHUNK_SIZE", 16), Reader(ReadOptions()).stream(whole.path) as stream:
        assert [text for chunk in stream.chunks() for text in chunk.texts] == whole.texts


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("minet.csv", {"id_column": "id"}),
        ("weibo.csv", {"text_column": "正文", "date_column": "完整日期"}),
        ("brightdata_x.csv", {"text_column": "description"}),
        ("community_notes.tsv", {"text_column": "summary"}),
        ("tiktok_search_pages.json", {"text_column": "desc"}),
        ("twint_ist.csv", {"date_column": "date"}),
    ],
)
def test_naming_the_right_column_changes_nothing(name, options):
    posts = read(name, "target", **options)
    assert (posts.ids, posts.dates.astype(str).tolist()) == (WHOLE[name]["ids"], DATES)


@pytest.mark.parametrize(
    ("name", "options"),
    [("claimskg.csv", {}), ("factckbr.tsv", {}), ("factckbr.tsv", {"label_column": "alternativeName"})],
)
def test_fact_checkers_tables(name, options, caplog):
    caplog.set_level(logging.WARNING, "infodemic")
    claims = [A.removesuffix(", wake up"), B.removesuffix(" until six"), "Secret agents poisoned the wells", D]
    urls = [f"https://example.org/checks/{page}/" for page in ("reservoir", "library", "wells", "lab")]
    expected = list(
        zip(FACT_CHECKS[name], claims, urls, ["debunked", "confirmed", "debunked", "neither"], strict=False)
    )
    checks = read_fact_checks([EXPORTS / name], Reader(ReadOptions(**options)))
    assert [(check.id, check.claim, check.url, check.verdict) for check in checks] == expected
    assert caplog.text.count("Impossível provar") == len(caplog.records) == (name == "factckbr.tsv")


@pytest.mark.parametrize("options", [{}, {"text_column": "summary"}])
def test_community_notes_are_answers_and_not_claims(options):
    with pytest.raises(InputError, match="holds no claims"):
        read_fact_checks([EXPORTS / "community_notes.tsv"], Reader(ReadOptions(**options)))


def test_facepagers_row_number_is_in_no_link():
    row = {"id": 2, "object_id": "51", "object_type": "data", "query_status": "fetched", "text": A}
    posts = read([row | {"public_metrics.retweet_count": 1}], "target")
    assert (posts.ids, posts.links) == (["51"], ["https://x.com/i/status/51"])


def test_a_refusal_counts_words_in_any_script_and_names_the_option():
    table = read("weibo_chinese_text.csv").table
    columns = dict(zip(table.names, table.columns, strict=True))
    columns["别名"] = columns.pop("正文")
    with pytest.raises(InputError, match=r"likeliest are '别名'.*names 'txet'"):
        Reader(ReadOptions(text_column="txet"), several=True).read(columns, "posts")


PAGE, SHORT, PHOTO = "https://example.org/story", "https://t.co/a", "https://example.org/a.jpg"
URLS, MEDIA = [{"url": SHORT, "expanded_url": PAGE}], [{"url": "https://t.co/b", "media_url_https": PHOTO}]
TWEET = {"full_text": f"{A} {SHORT} https://t.co/b", "entities": {"urls": URLS}, "extended_entities": {"media": MEDIA}}
SHARING = {
    "X v1": {"id_str": "1", "text": "RT", "user": {"screen_name": "acct", "name": "Ann"}, "retweeted_status": TWEET},
    "X v2": {
        "data": [
            {
                "text": f"{A} {SHORT}",
                "conversation_id": "1",
                "author_id": "7",
                "entities": {"urls": [*URLS, {"expanded_url": "https://example.com/photo/1", "media_key": "3"}]},
                "attachments": {"media_keys": ["3"]},
            }
        ],
        "includes": {"users": [{"id": "7", "username": "acct"}], "media": [{"media_key": "3", "url": PHOTO}]},
    },
    "X website": {"legacy": TWEET, "core": {"user_results": {"result": {"core": {"screen_name": "acct"}}}}},
    "snscrape": {
        "rawContent": A,
        "retweetCount": 0,
        "user": {"username": "acct"},
        "links": [{"url": PAGE, "tcourl": SHORT}],
        "media": [{"fullUrl": PHOTO}],
    },
    "twint": {"tweet": f"{A} {SHORT}", "user_id": 7, "username": "acct", "urls": str([PAGE]), "photos": str([PHOTO])},
    "minet": {
        "text": A,
        "user_name": "Ann",
        "user_screen_name": "acct",
        "links": PAGE,
        "media_urls": f"{PHOTO}|{PAGE}.mp4",
    },
    "Telegram": {"text": [A, {"text": "here", "href": PAGE}], "date_unixtime": "1", "from": "acct", "photo": PHOTO},
    "Discord": {
        **{"content": PAGE, "type": "Default", "timestamp": "", "embeds": []},
        **{"author": {"id": "7", "name": "acct"}, "attachments": [{"url": PHOTO}, {"url": f"{PAGE}.pdf"}]},
    },
    "Reddit": {"title": A, "selftext": f"[see]({PAGE})", "author": "acct", "url": PHOTO},
    "Reddit gallery": {
        "title": A,
        "selftext": "",
        "author": "acct",
        "url": PAGE,
        "media_metadata": {"m": {"s": {"u": PHOTO}}},
    },
    "Mastodon": {
        "account": {"acct": "acct"},
        "reblog": {
            "content": A,
            "account": {"acct": "other"},
            "card": {"url": PAGE},
            "media_attachments": [{"url": PHOTO}],
        },
    },
    "ActivityPub": {"content": f"<p>{PAGE}</p>", "attributedTo": "acct", "attachment": [{"url": PHOTO}]},
    "Bluesky": {
        **{"uri": "at://a", "author": {"did": "did:a", "handle": "acct"}, "embed": {"images": [{"fullsize": PHOTO}]}},
        "record": {"text": "example.org/st...", "facets": [{"features": [{"tag": "water"}, {"uri": PAGE}]}]},
    },
    "YouTube": {
        "snippet": {"channelId": "c", "channelTitle": "acct", "title": PAGE, "thumbnails": {"high": {"url": PHOTO}}}
    },
    "TikTok": {"desc": PAGE, "author": {"uniqueId": "acct", "avatarThumb": "a.png"}, "video": {"cover": PHOTO}},
    "Instagram": {
        **{"caption": {"text": PAGE}, "code": "c", "user": {"username": "acct", "full_name": "Ann"}},
        "image_versions2": {"candidates": [{"url": PHOTO}, {"url": "https://example.org/small.jpg"}]},
    },
    "CrowdTangle": {
        **{"Page Name": "Ann", "User Name": "acct", "Total Interactions": 1, "Post Created": "", "Message": A},
        **{"Link": "https://example.org/short", "Final Link": PAGE, "Photo": PHOTO},
    },
    "WordPress": {
        "content": {"rendered": f'<p><a href="{PAGE}">{A}</a><img src="{PHOTO}"></p>'},
        "author_name": "acct",
    },
}


@pytest.mark.parametrize("platform", SHARING)
def test_authors_shared_links_and_images(tmp_path, platform):
    posts = read(saved(tmp_path / "a.jsonl", [SHARING[platform]] * 2), "target")
    write_table(posts.table, tmp_path / "queue.csv")
    for one in (posts, read(tmp_path / "queue.csv", "target")):
        assert (one.authors, one.shared_links, one.images) == (["acct"] * 2, [(PAGE,)] * 2, [(PHOTO,)] * 2)


@pytest.mark.parametrize(
    ("name", "author"),
    [
        *(("4cat.csv", "acct2"), ("crowdtangle.csv", "Elmwick Watch"), ("twarc2.csv", "7")),
        *(("youtube_comment_threads.json", "acct"), ("youtube_data_tools.csv", "acct")),
        ("google_fact_check.json", "A post"),
    ],
)
def test_authors(name, author):
    assert read(name, "target").authors[0] == author


def test_whatsapps_attachments_and_lines_that_only_look_like_a_message(tmp_path):
    assert read("whatsapp_ios.txt", "target").images == [(), (), (), ("00000004-PHOTO.jpg",)]
    lines = ["25/03/2024, 14:30 - Ann: \u200eIMG-1.jpg (file attached)", A, "26/03/2024 10:00: Town hall: be there"]
    (tmp_path / "a.txt").write_text("\n".join(lines), "utf-8")
    posts = read(tmp_path / "a.txt", "target")
    assert (posts.texts, posts.images) == (["\n".join(lines[1:])], [("IMG-1.jpg",)])


def test_rows_keep_their_columns(tmp_path):
    write_table(read("twarc2_page_with_includes.jsonl").table, tmp_path / "out.json")
    page = json.loads((EXPORTS / "twarc2_page_with_includes.jsonl").read_text("utf-8").splitlines()[0])
    assert json.loads((tmp_path / "out.json").read_text("utf-8")) == page["data"]


def test_what_was_read_before_is_kept_for_stored_labels():
    assert read("reddit_submissions.ndjson", "target").earlier_texts == ["Thoughts?", "[removed]", B]
    assert read("twarc2_flat_retweet.jsonl", "target").earlier_texts == [row["text"] for row in FLAT]
    assert read("tiktok_zeeschuimer.ndjson", "target").earlier_texts == ["original sound"] * 3
    assert read("bluesky_feed.json", "target").earlier_texts is None


def test_the_users_own_column_wins_over_a_layout():
    rows = records("reddit_submissions.ndjson")
    assert read([row | {"text": "translated"} for row in rows]).texts == ["translated"] * 3
    assert read([row | {"comment": "a note"} for row in rows]).texts == TEXTS["reddit_submissions.ndjson"]
    assert read([row | {"message": "a note"} for row in records("x_v1.jsonl")]).texts == TEXTS["x_v1.jsonl"]
    assert read(rows, text_column="title").texts == [A, C, B]


@pytest.mark.parametrize(
    "values",
    [
        [{"id": i, "data": {"blurb": text, "music": {"title": "a song"}}} for i, text in enumerate([A, B])],
        [{"found": {"entries": [{"about": {"blurb": text}, "kind": "post"} for text in (A, B)]}}],
        [{"blurb": text, "tags": [{"name": "a b c d e f g h i j k l m n o p"}]} for text in (A, B)],
        [{"results": [{"blurb": A}]}, {"results": [{"blurb": B}]}],
        [{"a_rather_long_name_for_a_wrapper": {"and_another_one": {"title": text}}} for text in (A, B)],
    ],
)
def test_a_refusal_advises_what_works(tmp_path, values):
    with pytest.raises(InputError, match="likeliest") as refusal:
        read(saved(tmp_path / "a.json", values))
    assert "header" not in str(refusal.value)
    advised = re.search("likeliest are '(.*?)'", str(refusal.value))[1]
    assert read(tmp_path / "a.json", text_column=advised).texts == [A, B]


def test_label_studio_votes_and_other_questions():
    def annotation(word, **more):
        results = [("veracity", word), ("topic", "water")]
        return {"result": [{"from_name": name, "value": {"choices": [one]}} for name, one in results], **more}

    tasks = [
        [annotation("fake"), annotation("fake"), annotation("real")],
        [annotation("fake"), annotation("real")],
        [annotation("fake", was_cancelled=True), annotation("real")],
        [annotation("fake"), annotation("fake"), annotation("real", ground_truth=True)],
        [],
    ]
    rows = [{"data": {"text": A}, "annotations": given, "predictions": [annotation("fake")]} for given in tasks]
    assert read(rows, "labelled").labels == [1, None, 0, 0, None]


def test_prodigy_choices_and_rejections():
    def labels(*tasks, **options):
        return read([{"text": A, **task} for task in tasks], "labelled", **options).labels

    choice = {"options": [{"id": 1, "text": "fake"}, {"id": 2, "text": "real"}], "answer": "accept"}
    assert labels(choice | {"accept": [2]}, choice | {"accept": [1], "answer": "reject"}) == [0, None]
    assert labels({"label": "HOAX", "answer": "reject"}, {"label": "MISLEADING", "answer": "accept"}) == [None, 1]
    assert labels({"label": "BAD", "answer": "reject"}, misinfo_value="bad", label_column="label") == [0]
    assert labels({"label": "fake", "answer": "Yes, it is"}) == [1]


@pytest.mark.parametrize(
    "stamp",
    [
        "25/03/2024 14:30 - ",
        "25.03.24, 14:30 - ",
        "3/25/24, 2:30 p. m. - ",
        "25/03/2024 à 14:30 - ",
        "[2024-03-25 14.30.00] ",
        "25-03-24 14:30:00: ",
        "Mar 25, 2024, 2:30 PM - ",
        "2:30pm, 25 Mar 2024 - ",
        "[2024/3/25 下午2:30:00] ",
        "2024. 3. 25. 오후 2:30 - ",
        "25/03/2024 2:30 da tarde - ",
        "٢٥\u200f/٣\u200f/٢٠٢٤، ٢:٣٠ م - ",
    ],
)
def test_whatsapp_in_other_languages(tmp_path, stamp):
    lines = ['Ann created group "News: water"', f"+44 7700 900000: {A} <Mensagem editada>", "Ann: <Mídia oculta>"]
    lines += ["Bo: Pesan ini telah dihapus", "Bo: report.pdf • \u200e3 pages \u200edocument omitted", "Bo: so <sigh>"]
    (tmp_path / "a.txt").write_text("".join(f"{stamp}{line}\n" for line in lines), "utf-8")
    posts = read(tmp_path / "a.txt", "target")
    assert posts.texts == ["", A, "", "", "", "so <sigh>"] and posts.dates[1] == np.datetime64("2024-03-25T14:30:00")


def youtube_comment(text):
    return {"snippet": {"textOriginal": text}}


def reddit_listing(*posts):
    return {"kind": "Listing", "data": {"children": [{"data": {"subreddit": "elmwick", **post}} for post in posts]}}


def bluesky_view(text, **more):
    return {"post": {"uri": "at://a", "record": {"text": text}}, **more}


THREADS = {
    "YouTube": {
        "items": [
            {"snippet": {"topLevelComment": youtube_comment(A)}, "replies": {"comments": [youtube_comment(B)]}},
            {"snippet": {"topLevelComment": youtube_comment(C)}},
        ]
    },
    "Reddit": [
        reddit_listing({"title": A, "selftext": "[ Removed by Reddit on account of violating the [rules](/help). ]"}),
        reddit_listing({"body": B, "replies": reddit_listing({"body": C, "replies": ""})}),
    ],
    "Bluesky": {"thread": bluesky_view(B, parent=bluesky_view(A), replies=[{"notFound": True}, bluesky_view(C)])},
    "Mastodon": {
        "ancestors": [{"content": f"<p>{A}</p>", "spoiler_text": ""}],
        "descendants": [{"content": f"<p>{text}</p>", "spoiler_text": ""} for text in (B, C)],
    },
}


@pytest.mark.parametrize("platform", THREADS)
def test_each_reply_in_a_thread_is_a_row_once(tmp_path, platform):
    posts = read(saved(tmp_path / "thread.json", [THREADS[platform]]))
    write_table(posts.table, tmp_path / "out.jsonl")
    assert posts.texts == read(tmp_path / "out.jsonl").texts == [A, B, C]
    assert read(saved(tmp_path / "pages.jsonl", [THREADS[platform]] * 2)).texts == [A, B, C] * 2


def test_image_boards_markup_and_meltwaters_reposts():
    bodies = ['<a href="#p1" class="quotelink">&gt;&gt;1</a> no', f"{A}<br>{B}", "a <b and\nc"]
    rows = [{"thread_id": 1, "subject": "", "body": body} for body in bodies]
    assert read(rows).texts == [">>1 no", f"{A}\n{B}", bodies[2]]
    assert read([{"Hit Sentence": f"RT @acct: {A}"}]).texts == [A]


def test_label_studios_questions_are_never_mixed():
    def labels(question, **options):
        answers = [{question: "Yes", "harmful": "No"}, {question: "No", "harmful": "Yes"}]
        results = [[{"from_name": name, "value": {"choices": [row[name]]}} for name in row] for row in answers]
        return read(
            [{"data": {"text": A}, "annotations": [{"result": r}]} for r in results], "labelled", **options
        ).labels

    assert labels("is_misinfo") == labels("verdict", misinfo_value="Yes") == [1, 0]
    with pytest.raises(InputError, match=r"one question.*'harmful', 'q1'"):
        labels("q1", misinfo_value="Yes")


def test_labels_that_go_by_id_alone_say_so(caplog):
    caplog.set_level(logging.INFO, "infodemic")
    assert read([{"id": 1, "data": A, "label": ["fake"]}], "labels").texts == [""]
    assert "no text column" in caplog.text
