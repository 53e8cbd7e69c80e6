from infodemic.models.tfidf import Tfidf as Ngrams  # noqa: F401
