"""The experiments of the three papers on block truncation coding."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import published
from harness import IMAGES, cached, files_in, lookalike, scratch
from PIL import Image
from reproduce import Finding, rising

SPACES = ("rgb", "ycbcr")
BOTH_SPACES = "--sweep space=rgb,ycbcr"


def edbtc() -> Iterator[Finding]:
    for name in published.EDBTC_DISTANCES:
        yield edbtc_distances(name)
    for name in published.EDBTC_TUNED:
        yield edbtc_weights(name)
    finding = Finding("4.4, codebook sizes on Corel", "Precision at 20.", SIZE_COLUMNS)
    yield edbtc_sizes(finding, "corel1k", "precision", published.EDBTC_COREL)
    about = "ARR. The paper's VisTex-640 has 40 textures and ours 54, which is harder."
    finding = Finding("4.5, codebook sizes on VisTex-640", about, SIZE_COLUMNS, same_data=False)
    yield edbtc_sizes(finding, "vistex864", "arr", published.EDBTC_VISTEX_640)
    about = "The accuracy of the nearest neighbour, leaving one out."
    finding = Finding("4.7, classifying VisTex-864", about, SIZE_COLUMNS)
    yield edbtc_sizes(finding, "vistex864", "nearest_neighbor", published.EDBTC_CLASSIFICATION)


def edbtc_distances(name: str) -> Finding:
    paper = published.EDBTC_DISTANCES[name]
    about = "Precision of `edbtc1`, at 20 on Corel and at 16 on VisTex."
    finding = Finding(f"4.2, distances on `{name}`", about, ("distance", "RGB", "YCbCr"))
    rows = finding.evaluate(
        f"{name} --method edbtc1 {BOTH_SPACES} --sweep distance={','.join(paper)}"
    )
    ours = {
        distance: [rows[f"edbtc1:space={s},distance={distance}"]["precision"] for s in SPACES]
        for distance in paper
    }
    for distance, figures in paper.items():
        finding.rows.append([f"`{distance}`", *map(finding.beside, ours[distance], figures)])
    order = [ours[distance][0] for distance in ("l2", "l1", "chi2", "canberra")]
    finding.claims["in RGB, Canberra beats chi-squared, which beats L1, which beats L2"] = rising(
        order
    )
    same = all(abs(a - b) < 1e-3 for a, b in zip(ours["fu"], ours["l2"], strict=True))
    finding.claims["Fu ranks as L2 does"] = same
    return finding


def edbtc_weights(name: str) -> Finding:
    columns = ("space", "equal weights", "tuned", "cross-validated", "weights")
    about = "Precision of `edbtc1`. The paper does not cross-validate."
    finding = Finding(f"4.3, weights on `{name}`", about, columns)
    rows = finding.run(f"evaluate {name} --method edbtc1 {BOTH_SPACES} --tune")
    untuned = published.EDBTC_DISTANCES[name]["canberra"]
    papers = zip(SPACES, rows, untuned, published.EDBTC_TUNED[name], strict=True)
    gains = []
    for space, row, before, (after, weights) in papers:
        ours = [row["tuning"][key]["value"] for key in ("untuned", "tuned", "cross_validated")]
        chosen = f"{row['method'].rpartition('=')[2]} ({weights})"
        cells = map(finding.beside, ours, (before, after))
        finding.rows.append([f"`{space}`", *cells, f"{100 * ours[2]:.1f}", chosen])
        gains.append(ours[2] > ours[0])
    finding.claims["tuned weights do better, here even on held-out queries"] = all(gains)
    return finding


SIZE_COLUMNS = ("method", "codewords", "RGB", "YCbCr")


def edbtc_sizes(
    finding: Finding, name: str, measure: str, paper: dict[str, dict[int, tuple[float, float]]]
) -> Finding:
    sweep = f"--sweep colors+patterns={','.join(map(str, paper['edbtc1']))}"
    rows = finding.evaluate(f"{name} --method edbtc1 --method edbtc2 {sweep} {BOTH_SPACES}")
    for method, sizes in paper.items():
        ours = {
            size: [
                rows[f"{method}:colors={size},patterns={size},space={s}"][measure] for s in SPACES
            ]
            for size in sizes
        }
        for size, figures in sizes.items():
            finding.rows.append(
                [f"`{method}`", str(size), *map(finding.beside, ours[size], figures)]
            )
        claim = f"`{method}` does better with 64 codewords than with {min(sizes)}"
        finding.claims[claim] = sum(ours[64]) > sum(ours[min(sizes)])
    return finding


def join_textures(folder: Path) -> None:
    """Put each texture's 4 x 4 tiles together again, and keep 300 x 200 pixels of it."""
    for texture in (IMAGES / "vistex864").iterdir():
        whole = Image.new("RGB", (300, 200))
        for at, tile in enumerate(files_in(texture)):
            with Image.open(tile) as picture:
                whole.paste(picture, (at % 4 * 128, at // 4 * 128))
        whole.save(folder / f"{texture.name}.png")


def qiu() -> Iterator[Finding]:
    about = (
        "The share of queries at each retrieval rate, the query left out. As in the paper, each "
        "texture is 300 x 200 pixels, cut into six tiles of 100, and the codebooks come from other "
        "pictures (`train`, from Caltech-101). Ours are 54 VisTex textures; Qiu's were 120 others."
    )
    columns = ("method", *(f"{found}/5" for found in range(5, -1, -1)))
    finding = Finding("I, retrieval rates", about, columns, same_data=False)
    arguments = ["--tiles", "100", *(f"--method={spec}" for spec in published.QIU_QUERIES)]
    with scratch() as folder:
        for method in ("correlogram", "btc"):
            lookalike("train", IMAGES / "train", "--method", method, "-o", Path(folder, method))
            finding.commands.append(f"train train --method {method} -o {method}.model")
        models = [f"--model={model}" for model in Path(folder).iterdir()]
        rows = lookalike("evaluate", cached("textures", join_textures), *arguments, *models)
    models = ["--model correlogram.model", "--model btc.model"]
    finding.commands.append(" ".join(["evaluate textures", *arguments, *models]))
    for row, (spec, counts) in zip(rows, published.QIU_QUERIES.items(), strict=True):
        ours = [rate["queries"] / row["queries"] for rate in row["retrieval_rates"]]
        theirs = [100 * count / 720 for count in (*counts, 0)]
        finding.rows.append([f"`{spec}`", *map(finding.beside, ours, theirs)])
    correlogram, matrix, both = (row["retrieval_rates"][0]["queries"] for row in rows)
    finding.claims["BCCM alone has more perfect queries than the correlogram"] = (
        matrix > correlogram
    )
    finding.claims["adding BPH gives more still"] = both > matrix
    yield finding


def dbsbtc() -> Iterator[Finding]:
    readings = (
        "The descriptors follow our own reading, since our copy of the paper lacks its formulas."
    )
    for title, about, name, paper in (
        ("I, Corel", f"Precision at 20. {readings}", "corel1k", published.DBSBTC_COREL),
        ("II, VisTex-640", "ARR, on 54 textures for 40.", "vistex864", published.DBSBTC_VISTEX_640),
        ("III, ALOT", "ARR, on VisTex for ALOT.", "vistex864", published.DBSBTC_ALOT),
    ):
        columns = ("method", "dimensions", "figure")
        finding = Finding(title, about, columns, same_data=name == "corel1k")
        rows = finding.evaluate(" --method ".join([name, *paper]))
        for spec, figure in paper.items():
            cell = finding.beside(rows[spec]["precision"], figure)
            finding.rows.append([f"`{spec}`", str(rows[spec]["dimensions"]), cell])
        best = max(rows, key=lambda spec: rows[spec]["precision"])
        finding.claims["DBSBTC does best"] = best.startswith("dbsbtc")
        yield finding
