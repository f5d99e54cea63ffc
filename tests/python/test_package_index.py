"""The index, from Python."""

import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import lookalike


def test_search_gives_the_hits_of_the_command(index, paths):
    command = [
        sys.executable,
        "-m",
        "lookalike",
        "search",
        paths[3],
        "--json",
        "--index",
        index.folder,
    ]
    lines = map(json.loads, subprocess.check_output(command).splitlines())
    hits = index.search(paths[3])
    assert [(hit.rank, hit.path, pytest.approx(hit.score)) for hit in hits] == [
        (line["rank"], line["path"], line["score"]) for line in lines
    ]
    assert len(hits) == 20
    assert index.search(hits[0]) == hits == index.search_each(paths[2:4])[1]
    assert pickle.loads(pickle.dumps(index)).search(paths[3]) == pickle.loads(pickle.dumps(hits))
    for query in (Path(paths[3]).read_bytes(), Image.open(paths[3]), lookalike.read(paths[3])):
        assert index.search(query, k=1)[0].path == paths[3]


def test_search_options(index, folder, paths):
    assert paths[0] not in [hit.path for hit in index.search(paths[0], include_self=False)]
    within = index.search(paths[0], within=folder / "class2")
    assert [Path(hit.path).parent.name for hit in within] == ["class2"] * 15
    assert paths[1] not in [
        hit.path for hit in index.search([paths[0], paths[2]], 60, unlike=paths[1])
    ]
    assert index.search(paths[0], region=(0, 0, 80, 60))[0].similarity < 1
    assert index.search(paths[0], method=index.method()) == index.search(paths[0])
    with pytest.warns(lookalike.LookalikeWarning, match="`add` it first"):
        assert index.search(paths[0], within=folder / "absent") == []
    for wrong in ({"k": -1}, {"region": (0, 0, -1, 5)}):
        with pytest.raises(lookalike.UsageError, match="at least"):
            index.search(paths[0], **wrong)


@pytest.mark.parametrize("method", ["look", "histogram"])
def test_rows_are_those_of_vectors(tmp_path, drawing, method):
    paths = drawing(tmp_path / "pictures", 12)
    paths.append(str(shutil.copy(paths[0], tmp_path.resolve() / "pictures/copy.jpg")))
    index = lookalike.Index(tmp_path / "index")
    assert index.add(tmp_path / "pictures", method=method)["added"] == 13
    names, vectors = index.vectors()
    assert names == paths
    np.testing.assert_array_equal(vectors, lookalike.describe(paths, index.method()))
    scores, rows = index.search_vectors(vectors, k=15, exact=True)
    assert rows[0, :2].tolist() == [0, 12]
    assert rows[1:12, 0].tolist() == list(range(1, 12))
    assert (np.sort(rows) == [-1, -1, *range(13)]).all()
    assert (np.diff(scores[:, :13]) <= 0).all()
    index.forget(tmp_path / "pictures")
    assert (index.search_vectors(vectors[0], k=2)[1] == [-1, -1]).all()
    assert index.vectors()[1].shape == (0, vectors.shape[1])


def test_scores_are_cosines_whatever_the_scale(index):
    _, vectors = index.vectors()
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    expected = -np.sort(-units @ units.T)[:, :10]
    np.testing.assert_allclose(index.search_vectors(vectors)[0], expected, atol=1e-3)
    np.testing.assert_allclose(index.search_vectors(units)[0], expected, atol=1e-2)
    np.testing.assert_array_equal(
        index.search_vectors(np.asfortranarray(vectors, float))[1], index.search_vectors(vectors)[1]
    )
    assert index.search_vectors(vectors[:0])[1].shape == (0, 10)
    for wrong in (vectors[:, :64], vectors * np.nan, 1.0):
        with pytest.raises(lookalike.UsageError):
            index.search_vectors(wrong)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_odd_names_and_the_home_folder(tmp_path, paths, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (pictures := tmp_path.resolve() / "Pictures").mkdir()
    odd = [str(pictures / name) for name in ("<img onerror=x>.jpg", os.fsdecode(b"caf\xe9.jpg"))]
    for name in odd:
        shutil.copy(paths[0], name)
    (bad := pictures / os.fsdecode(b"\xff.jpg")).write_text("not a picture")
    index = lookalike.Index("~/my.index")
    assert [file.path for file in index.add("~/Pictures").skipped] == [str(bad)]
    hits = index.search(paths[0])
    assert [hit.path for hit in hits] == odd == index.vectors()[0]
    (group,) = index.duplicates()
    assert sorted(file.path for file in group.files) == odd
    for html in (hits[:2]._repr_html_(), group._repr_html_()):
        assert html.encode().count(b"<img") == html.count("data:image/jpeg") == 2


def test_copies_are_moved_and_put_back(tmp_path, drawing):
    paths = drawing(pictures := tmp_path / "pictures", 4)
    shutil.copy(paths[0], pictures / "copy.jpg")
    index = lookalike.Index(tmp_path / "index")
    (group,) = index.duplicates(pictures, move_to=tmp_path / "spare")
    assert [file.relation for file in group.files] == ["original", "identical"]
    assert Path(group.files[1].moved_to).exists()
    assert len(index) == 4
    assert [file.to for file in index.undo()] == [group.files[1].path]
    index.mark_not_copies(paths[1], paths[2])
    assert len(index) == 5


def test_upkeep(index, tmp_path, drawing):
    drawing(tmp_path / "old", 4, seed=1)
    with lookalike.Index(tmp_path / "index") as other:
        other.add(tmp_path / "old")
        (tmp_path / "old").rename(tmp_path / "new")
        assert other.relocate(tmp_path / "old", tmp_path / "new").images == 4
        assert other.merge(index).images == other.update().unchanged == 64
        other.export(tmp_path / "vectors.npy")
        np.testing.assert_array_equal(np.load(tmp_path / "vectors.npy"), other.vectors()[1])
        assert other.check().ok
    with pytest.raises(lookalike.NotFoundError):
        lookalike.Index(tmp_path / "absent", create=False)
