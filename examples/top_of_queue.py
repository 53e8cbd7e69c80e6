"""Print the first different posts of a run's queue: python top_of_queue.py RUN"""

import sys
from pathlib import Path

import polars as pl

queue = pl.read_csv(Path(sys.argv[1], "queue.csv"), infer_schema=False).unique("text", maintain_order=True)
print("\nThe top of the queue (fictional, model-written posts):")
for score, text in queue.head(10).select("misinfo_score", "text").iter_rows():
    print(f"  {float(score):.2f}  {text}")
