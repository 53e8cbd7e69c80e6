"""Each training post's influence on a set of trusted posts. Positive means that it helps."""
