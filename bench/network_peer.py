"""The PyTorch side of network.py. It runs in an environment of its own, and prints JSON."""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import timm
import torch
import transformers
from harness import race, timed
from PIL import Image

SIDE = 160


def mobilenet() -> Any:
    """The model up to its pooling, as lookalike runs it."""
    model = timm.create_model("mobilenetv3_small_100.lamb_in1k", pretrained=True)
    return torch.nn.Sequential(
        model.conv_stem, model.bn1, model.blocks, model.global_pool, torch.nn.Flatten()
    ).eval()


def normalized(pictures: np.ndarray) -> Any:
    mean, deviation = timm.data.IMAGENET_DEFAULT_MEAN, timm.data.IMAGENET_DEFAULT_STD
    return torch.from_numpy((pictures / 255 - mean) / deviation).float().permute(0, 3, 1, 2)


def forward() -> dict[str, Any]:
    """The pooled output of the raw RGB pictures on stdin, and the best time for one picture."""
    pictures = normalized(
        np.frombuffer(sys.stdin.buffer.read(), np.uint8).reshape(-1, SIDE, SIDE, 3)
    )
    model = mobilenet().to(memory_format=torch.channels_last)

    def best(run: Callable[[Any], object], batches: tuple[int, ...]) -> float:
        timers = [partial(timed, partial(run, pictures[:batch])) for batch in batches]
        return min(
            seconds / n for seconds, n in zip(race(*timers, rounds=15), batches, strict=True)
        )

    frozen = torch.jit.freeze(torch.jit.trace(model, pictures[:8]))
    seconds = {
        "eager, one picture": best(model, (1,)),
        "frozen, one picture": best(frozen, (1,)),
        "frozen, the best batch of 8 to 64": best(frozen, (8, 16, 32, 64)),
    }
    return {"version": torch.__version__, "seconds": seconds, "pooled": model(pictures).tolist()}


def reference() -> list[list[float]]:
    """Each block's and the pooled means, for the pattern in lookalike-network's tests."""
    y, x = np.mgrid[:SIDE, :SIDE]
    pattern = np.stack([(x * x + y * y) // 64, x + y // 2, (x // 20 + y // 12) % 2 * 200], -1) % 256
    model, means = mobilenet(), []
    for block in model.modules():
        if hasattr(block, "conv_dw"):
            block.se.register_forward_pre_hook(lambda _, maps: means.append(maps[0].mean((2, 3))))
    pooled = model(normalized(pattern[None]))
    return [layer[0].tolist() for layer in [*means, pooled]]


def dinov2() -> dict[str, Any]:
    """The class token of each picture in the JSON list on stdin, and the median time of a pass."""
    processor = transformers.AutoImageProcessor.from_pretrained("facebook/dinov2-small")
    model = transformers.AutoModel.from_pretrained("facebook/dinov2-small").eval()
    vectors, seconds = [], []
    for path in json.load(sys.stdin):
        with Image.open(path) as picture:
            inputs = processor(picture.convert("RGB"), return_tensors="pt")
        start = time.process_time()
        vectors.append(model(**inputs).pooler_output[0].tolist())
        seconds.append(time.process_time() - start)
    return {"vectors": vectors, "seconds": np.median(seconds)}


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    jobs = {job.__name__: job for job in (forward, reference, dinov2)}
    print(json.dumps(jobs[sys.argv[1]]()))
