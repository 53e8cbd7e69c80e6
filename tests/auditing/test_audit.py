import json

import numpy as np
import pytest
from planted import DATA, NAMES, needs_corpora, texts, topic

import infodemic
from infodemic.quality.auditing import drift


def clean_posts(n=400, seed=0):
    """Each class leans towards half of a large vocabulary, so that no one word decides."""
    rng = np.random.default_rng(seed)
    words = lambda k: np.where(rng.random(14) < 0.5, 2 * rng.integers(100, size=14) + k, rng.integers(200, size=14))  # noqa: E731
    return [(" ".join(f"w{word}" for word in words(i % 2)), NAMES[i % 2]) for i in range(n)]


CLEAN = clean_posts()
PAGE = "Please enable cookies to continue to this site"
FAULTS = {
    "repeats": (CLEAN + [(text + " wow", label) for text, label in CLEAN[:30]], "30 nearly"),
    "conflict": ([*CLEAN, (CLEAN[0][0].upper(), "fake")], CLEAN[0][0].upper()),
    "boilerplate": (CLEAN + [(PAGE, "real")] * 40, PAGE),
    "shortcut": ([(text + " shocking" * (i % 4 == 1), label) for i, (text, label) in enumerate(CLEAN)], "shocking"),
    "imbalance": (CLEAN[::2] + CLEAN[1:20:2], "10 of 210"),
    "garbled": ([*CLEAN, ("it’s".encode().decode("cp1252"), "real")], "itâ€™s"),
    "wrong_label": (
        [(text, NAMES[label == "real"] if i < 12 else label) for i, (text, label) in enumerate(topic("new", 400))],
        "doubtful",
    ),
}


def evidence(findings, check):
    return " ".join(finding.evidence for finding in findings if finding.check == check)


def test_it_is_quiet_on_clean_data():
    assert infodemic.audit(CLEAN, texts(clean_posts(seed=1))) == []


@pytest.mark.parametrize("check", FAULTS)
def test_a_planted_fault_is_found(check):
    posts, expected = FAULTS[check]
    assert expected in evidence(infodemic.audit(posts), check)


def test_overlap_and_a_footer():
    assert "5 of 55" in evidence(infodemic.audit(CLEAN, clean_posts(50, seed=1) + CLEAN[:5]), "overlap")
    assert PAGE.lower() in evidence(infodemic.audit([f"{text} {PAGE}" for text in texts(CLEAN)]), "boilerplate")


def test_a_viral_post_is_not_boilerplate():
    findings = infodemic.audit(texts(CLEAN) + ["The mayor fled by helicopter last night"] * 80)
    assert [(finding.check, finding.severity) for finding in findings] == [("repeats", "low")]
    assert "data rows 401, 402, 403, 404, 405 and 75 more" in findings[0].evidence
    assert "training" not in findings[0].advice


def test_row_numbers_count_the_rows_without_text():
    posts = [("", "real"), *CLEAN, (CLEAN[2][0], "fake")]
    assert "(data rows 4, 402)" in evidence(infodemic.audit(posts), "conflict")


def test_drift():
    earlier = texts(topic("new", 200))
    assert not list(drift.check(earlier, texts(topic("new", 200, seed=1))))
    assert [finding.severity for finding in drift.check(earlier, texts(topic("old", 200)))] == ["high"]


@needs_corpora
@pytest.mark.parametrize(
    ("corpus", "check", "expected"),
    [
        ("coaid:all", "boilerplate", "1,084"),
        ("constraint", "shortcut", "comma"),
        ("tweets19:all", "garbled", "encoding"),
    ],
)
def test_the_public_corporas_traps(cli, corpus, check, expected):
    code, output, _ = cli("audit", corpus, "--data-dir", DATA, "--json")
    findings = json.loads(output)["findings"]
    assert code == 0 and all(finding.keys() == {"check", "severity", "evidence", "advice"} for finding in findings)
    assert any(finding["check"] == check and expected in finding["evidence"] for finding in findings)


def test_a_file_for_each_class_is_one_labelled_set():
    findings = infodemic.audit(CLEAN[::2], [*CLEAN[1::2], (CLEAN[0][0], "fake")])
    assert [finding.check for finding in findings] == ["conflict"]
