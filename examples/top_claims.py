"""Print the first claims of a run: python top_claims.py RUN"""

import csv
import sys
from itertools import islice
from pathlib import Path

run = Path(sys.argv[1])
print("\nThe top claims (fictional, model-written posts):")
with (run / "claims.csv").open(encoding="utf-8-sig", newline="") as file:
    for claim in islice(csv.DictReader(file), 6):
        facts = [f"{claim['posts']} posts, {claim['disputing']} of which may dispute it"]
        if claim["reach"]:
            facts.append(f"reach {claim['reach']}")
        if claim["change"] in ("new", "growing", "fading"):
            facts.append(claim["change"])
        if claim["stance"] == "repeats":
            facts.append(f"{claim['fact_check_verdict']}: {claim['fact_check_url']}")
        print(f"\n{claim['claim_id']:>3}. {claim['claim']}\n     {'; '.join(facts)}")
print(f"\nOpen {run / 'report.html'} for the rest.")
