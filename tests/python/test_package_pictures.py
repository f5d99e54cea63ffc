"""Every kind of picture that the package takes, methods, and codecs."""

import io
import pickle
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import lookalike
from lookalike import describe


@pytest.fixture
def rgb(paths):
    return lookalike.read(paths[0])


def test_every_form_of_a_picture_gives_one_vector(rgb, tmp_path):
    file = tmp_path / "one.png"
    Image.fromarray(rgb).save(file)
    opaque = np.dstack([rgb, np.full(rgb.shape[:2], 255, np.uint8)])
    strided = rgb[::-1, :, ::-1].copy()[::-1, :, ::-1]
    forms = [str(file), file.read_bytes(), bytearray(file.read_bytes()), Image.open(file), rgb]
    forms += [opaque, strided, np.asfortranarray(rgb), rgb.astype(">u2") * np.uint16(257)]
    expected = describe(file)
    assert (expected.shape, expected.dtype) == ((128,), np.float32)
    np.testing.assert_array_equal(describe(io.BytesIO(file.read_bytes())), expected)
    np.testing.assert_array_equal(describe(forms), [expected] * len(forms))
    np.testing.assert_array_equal(describe(np.stack([rgb, rgb])), [expected] * 2)
    np.testing.assert_array_equal(describe(rgb for _ in range(2)), [expected] * 2)
    assert describe([]).shape == (0, 128)


def test_grey_and_transparent_arrays(rgb):
    grey = rgb[:, :, 1]
    np.testing.assert_array_equal(describe(grey), describe(np.dstack([grey] * 3)))
    assert (lookalike.read(np.zeros((4, 4, 4), np.uint8)) == 255).all()


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGBA", "I;16"])
def test_a_pil_image_is_read_like_its_file(rgb, tmp_path, mode):
    image = Image.fromarray(rgb)
    if mode == "I;16":
        image = Image.fromarray(rgb[:, :, 0].astype(np.uint16) * 257)
    exif = Image.Exif()
    exif[0x0112] = 6
    image.convert(mode).save(file := tmp_path / "turned.png", exif=exif)
    assert lookalike.read(file).shape == (160, 120, 3)
    np.testing.assert_array_equal(lookalike.read(Image.open(file)), lookalike.read(file))


def test_a_range_is_never_guessed(rgb):
    for array in (rgb / 255, rgb.astype(np.float32), rgb.astype(np.int64)):
        with pytest.raises(lookalike.UsageError, match="value_range"):
            describe(array)
    np.testing.assert_array_equal(describe(rgb / 255, value_range=(0, 1)), describe(rgb))
    np.testing.assert_array_equal(lookalike.to_pixels(rgb / 127.5 - 1, (-1, 1)), rgb)
    tall = np.tile(rgb, (3, 1, 1))
    np.testing.assert_array_equal(lookalike.to_pixels(tall.astype(np.int16) - 9, (-9, 246)), tall)
    for array in (rgb.astype(float), rgb * np.nan):
        with pytest.raises(lookalike.UsageError, match="do not fit"):
            describe(array, value_range=(0, 1))


def test_a_bad_picture_is_named_and_stops_nothing(paths, tmp_path):
    (bad := tmp_path / "bad.jpg").write_text("not a picture")
    with pytest.warns(lookalike.LookalikeWarning, match=r"bad\.jpg"):
        vectors = describe([paths[0], bad, paths[1]])
    assert np.isnan(vectors).any(axis=1).tolist() == [False, True, False]
    with pytest.raises(lookalike.PictureError, match=r"bad\.jpg"):
        describe([paths[0], bad], strict=True)
    with pytest.raises(lookalike.PictureError):
        describe(bad)
    with pytest.raises(FileNotFoundError, match="does not exist"):
        describe([paths[0], tmp_path / "absent.jpg"])
    with pytest.raises(TypeError, match="not int"):
        describe([3])


def test_a_method_keeps_its_model(paths, tmp_path):
    assert {"look", "subject", "edbtc1"} <= set(lookalike.methods())
    with pytest.raises(lookalike.UsageError, match="there is no method"):
        describe(paths, "nonesuch")
    with pytest.raises(lookalike.UsageError, match="no fitted model"):
        describe(paths, "edbtc1")
    method = lookalike.Method("edbtc1:colors=16").fit(paths[:8])
    method.save(model := tmp_path / "model")
    expected = describe(paths[:3], method)
    assert expected.shape == (3, method.dimensions)
    np.testing.assert_array_equal(describe(paths[:3], "edbtc1", model=model), expected)
    np.testing.assert_array_equal(describe(paths[:3], pickle.loads(pickle.dumps(method))), expected)


def test_the_codecs_go_both_ways(rgb, tmp_path):
    encoded = lookalike.encode(rgb, coded := tmp_path / "one.btc", codec="odbtc", block=8)
    assert encoded.bytes == Path(coded).stat().st_size
    lookalike.decode(coded, tmp_path / "back.png")
    back = np.asarray(Image.open(tmp_path / "back.png"))
    np.testing.assert_array_equal(back, lookalike.read(coded))
    psnr = 10 * np.log10(255**2 / np.mean((back - rgb.astype(float)) ** 2))
    assert encoded.psnr == pytest.approx(psnr)
    with pytest.raises(lookalike.UsageError, match="block size"):
        lookalike.encode(rgb, coded, block=5)
