import re

from planted import texts, topic

import infodemic

SCRIPT = '<script>alert(1)</script><img src="x" onerror="alert(2)"> poison chip glow hoax'


def test_it_stands_alone_shows_posts_as_text_and_hides_paths(encoder, tmp_path):
    posts = topic("new", 200)
    infodemic.adapt(texts(posts) + [SCRIPT] * 30, labels=posts[:100], labels_random=True, out=tmp_path, encoder=encoder)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page and "<script" not in page and encoder not in page
    assert [source[:5] for source in re.findall(r'(?:src|href)="([^"]*)', page)] == ["data:"] * 4
    assert "Boilerplate" in page and "95% interval" in page and "<b>used</b>" in page


def test_without_random_labels_it_claims_nothing(finished_run):
    page = (finished_run / "report.html").read_text(encoding="utf-8")
    assert "not measured" in page and "95% interval" not in page
