"""Write docs/reproduction.md: the product's figures beside the five papers' tables.

Usage: python bench/reproduction.py      (needs Pillow, and a release build)

Every verdict on the page is worked out from the figures of the run.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

import reproduce_blocks
import reproduce_histograms
from harness import ROOT
from main import machine
from reproduce import NEAR, Finding

PAPERS: dict[str, Callable[[], Iterator[Finding]]] = {
    "EDBTC (Guo and Prasetyo)": reproduce_blocks.edbtc,
    "BTC (Qiu)": reproduce_blocks.qiu,
    "DBSBTC": reproduce_blocks.dbsbtc,
    "Double histogram (Martey and others)": reproduce_histograms.double_histogram,
    "DCT histograms (Malik and Baharudin)": reproduce_histograms.dct,
}

HEAD = f"""\
# Reproducing the papers

Our figures beside those that the five papers print. `python bench/reproduction.py` writes this
page, by the commands under each table ({machine()}).
[evaluate.md](evaluate.md) defines the measures.

A cell is ours, with the paper's in brackets, in percent unless it says otherwise. A table
**reproduces** if it is on the paper's own set and every figure is within {NEAR:g} points, which is
about the 95% interval on 1,000 queries. Where the **data differ**, the figures cannot be compared,
and only the paper's claims are checked.

| our set | what it is | stands in for |
| --- | --- | --- |
| `corel1k` | Wang, Li and Wiederhold's 10 x 100 Corel photos | itself |
| `vistex864` | 54 of MIT's VisTex textures x 16 tiles | itself, and the other texture sets |
| `corel5k` | Duygulu and others' 50 Corel discs, 4,999 photos | Corel-10K (100 classes) |

The first two are third-party copies, and were not compared with the authors' files. So where a
figure on `vistex864` falls short, the tiles may differ; the cause is not known.

There is nothing here for Brodatz, STex, USPTex, KTH-TIPS, COIL-100, Batik, or the 96 pairs of
Qiu's table II, whose measures `evaluate --targets` gives on pairs of your own.

## Verdicts

| paper | table | verdict | the paper's claims that hold |
| --- | --- | --- | --- |
"""


def main() -> None:
    verdicts, sections = "", ""
    for paper, findings in PAPERS.items():
        sections += f"\n## {paper}\n"
        for finding in findings():
            print(finding.markdown(), flush=True)
            held = f"{sum(finding.claims.values())} of {len(finding.claims)}"
            cells = [paper.split(" (")[0], finding.title, finding.verdict(), held]
            verdicts += f"| {' | '.join(cells)} |\n"
            sections += "\n" + finding.markdown()
    (ROOT / "docs" / "reproduction.md").write_text(HEAD + verdicts + sections)


if __name__ == "__main__":
    main()
