"""What a desk works with: the run folder, the label store, the review page and the report."""
