"""Put the figures that `run.py` has stored into the tables and charts of the manual."""

from __future__ import annotations

import argparse
import re
import sys
from pathlib import Path

from charts import draw
from projection import PROJECTED
from results import Results, summary, table
from rows import GROUPS, REAL
from workspace import FOLDER, HERE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=FOLDER, help="the same as for run.py")
    parser.add_argument("--docs", type=Path, default=HERE.parent / "docs")
    arguments = parser.parse_args()
    results = Results(arguments.folder)
    lacking = [row.key for row in REAL if row.key not in results.figures]
    if any(row.key not in results.speed_ups for row in PROJECTED):
        lacking.append("workers")
    if lacking:
        sys.exit(f"error: the means and the charts need these from run.py: {' '.join(lacking)}")
    parts = {group: table(group, results) for group in GROUPS}
    parts["means"] = summary(results.figures)
    page = arguments.docs / "performance.md"
    text = re.sub(
        r"(?s)<!-- figures: (\S+) -->.*?<!-- end -->",
        lambda old: f"<!-- figures: {old[1]} -->\n\n{parts[old[1]]}\n\n<!-- end -->",
        page.read_text("utf-8"),
    )
    page.write_text(text, "utf-8")
    draw(results, arguments.docs)
    for row in (row for rows in GROUPS.values() for row in rows):
        if row.key not in results.figures:
            print(f"left out, since it has no figure: {row.key}", file=sys.stderr)


if __name__ == "__main__":
    main()
