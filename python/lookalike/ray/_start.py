"""Starting Ray, or joining a cluster."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import ray


def start(address: str | None = None, **options: Any) -> None:
    """Join the cluster at `address` or `RAY_ADDRESS`, or else start a private Ray on this machine.

    It does nothing once Ray runs, and every function here calls it. `options` go to `ray.init`.
    """
    if ray.is_initialized():
        return
    address = address or os.environ.get("RAY_ADDRESS") or "local"
    if address != "local":
        ray.init(address, **options)
        return
    with private():
        ray.init(address, include_dashboard=False, **options)


@contextmanager
def private() -> Iterator[None]:
    """Nodes started in this block listen only on loopback, and contact no other host."""
    # This one outlasts the block: Ray Data reads it in this process whenever it runs a dataset.
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    with (
        patch.dict(os.environ, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"),
        # Ray reads that setting when it is imported. Without it, even 127.0.0.1 is
        # replaced by the machine's outer address, where anyone could run code.
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        # With the dashboard and usage reporting off, this process still starts, only to ask the
        # clouds' metadata addresses where it runs. No option of Ray's leaves it out.
        patch("ray._private.services.start_api_server", return_value=("", None)),
    ):
        yield
