"""Pictures for the tests of the package."""

import numpy as np
import pytest
from PIL import Image


def draw(folder, count, seed=0):
    """Draws smooth pictures, in four subfolders that differ in colour. Gives the sorted paths."""
    random, paths = np.random.default_rng(seed), []
    for at in range(count):
        tint = np.array([[200, 60, 60], [60, 200, 60], [60, 60, 200], [190, 190, 50]])[at % 4]
        cells = (tint + random.normal(0, 35, (6, 8, 1)) + random.normal(0, 8, (6, 8, 3))).clip(
            0, 255
        )
        path = folder / f"class{at % 4}" / f"{seed}-{at:04}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(cells.astype(np.uint8)).resize((160, 120), Image.BICUBIC).save(
            path, quality=90
        )
        paths.append(str(path.resolve()))
    return sorted(paths)


@pytest.fixture(scope="session")
def drawing():
    return draw


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """A folder that no test changes."""
    return tmp_path_factory.mktemp("pictures").resolve()


@pytest.fixture(scope="session")
def paths(folder):
    return draw(folder, 60)


@pytest.fixture(scope="session")
def index(tmp_path_factory, folder, paths):
    import lookalike

    index = lookalike.Index(tmp_path_factory.mktemp("index"))
    index.add(folder)
    return index
