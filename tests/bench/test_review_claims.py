from benchmarks.review.protocol import answers_on_claims
from infodemic.store.pool import Pool


def test_a_simulated_claim_takes_its_commonest_label():
    pool = Pool("abcd", "1100")  # the ids are the labels

    def answers(unticking):
        return [(answer.text, answer.verdict) for answer in answers_on_claims(pool, [[2, 0, 1]], unticking)]

    assert answers(True) == [("a", "misinformation"), ("b", "misinformation")]
    assert answers(False) == [("c", "misinformation"), *answers(True)]
