import re
import unicodedata
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from infodemic.detect.models.tfidf import Tfidf
from infodemic.text.hashing import hashed_ngrams


@given(st.lists(st.text(st.sampled_from("abÉé 1９.!😀中\n\x1e"), max_size=15), min_size=1, max_size=5))
def test_equal_words_and_pairs_get_equal_buckets_wherever_they_stand(posts):
    words = [re.findall(r"[a-zé0]+|\S", re.sub(r"\d", "0", unicodedata.normalize("NFKC", p).lower())) for p in posts]
    expected = [(i, w) for i, own in enumerate(words) for w in own]
    expected += [(i, pair) for i, own in enumerate(words) for pair in pairwise(own)]
    rows, buckets = hashed_ngrams(posts)
    assert rows.tolist() == [row for row, _ in expected]
    pairs = set(zip((gram for _, gram in expected), buckets.tolist(), strict=True))
    assert len(pairs) == len({gram for gram, _ in pairs}) == len(set(buckets.tolist()))


@given(st.lists(st.text(st.sampled_from("ab  !"), max_size=12), max_size=6))
def test_tfidf_is_scikit_learns_but_for_the_order_of_its_columns(posts):
    posts = [*posts, "a b", "a b a"]
    ours = Tfidf.fit(posts)
    theirs = TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+|!", min_df=2, binary=True).fit_transform(posts)
    assert (ours(posts) @ ours(posts).T).toarray() == pytest.approx((theirs @ theirs.T).toarray(), abs=1e-5)
    weights = np.arange(len(ours.buckets), dtype=float)
    assert ours.weighted(posts, weights) == pytest.approx(ours(posts) @ weights)
