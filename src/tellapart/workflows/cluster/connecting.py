"""Joining a Ray cluster, or starting one that stays on this machine."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

from loky import cpu_count

from tellapart.errors import SettingError
from tellapart.workflows.cluster.addresses import AUTO, LOCAL, host_and_port

_ANSWER_WITHIN_S = 10
_OBJECT_STORE_BYTES = 1_000_000_000  # It holds one model file and a window of results.
_KEEP_TO_ITSELF = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Despite its name, this makes Ray take the loopback address on every system. Otherwise it finds its
    # own address by a socket towards a public DNS server, and listens on every interface.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}
# On loopback, other users of this machine could otherwise run code on the cluster.
_WHEN_STARTING = {"RAY_AUTH_MODE": "token"}
# Ray takes this as a number of tries. At another program's port, its usual 20 take a quarter of an hour.
_WHEN_JOINING = {"RAY_gcs_server_port_wait_time_s": "1"}


@contextmanager
def keeping_to_itself() -> Iterator[None]:
    """A Ray that starts in this block listens on loopback alone, and contacts nothing else."""
    with patch.dict(os.environ, _KEEP_TO_ITSELF):
        import ray._private.node

        # Ray has no setting for the second. Even with the dashboard and usage reports off, that process
        # asks the cloud metadata addresses where it is. If Ray renames it, this fails before Ray starts.
        with (
            patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),  # In case Ray was imported before.
            patch.object(ray._private.node.Node, "start_api_server"),
        ):
            yield


@contextmanager
def connected(address: str) -> Iterator[None]:
    with patch.dict(os.environ, _WHEN_STARTING if address == LOCAL else _WHEN_JOINING), keeping_to_itself():
        import ray

        if ray.is_initialized():
            if address != AUTO:
                raise SettingError("This program is connected to Ray already: give ray='auto' to use that.")
            yield
            return
        try:
            _start(address)
            yield
        finally:
            ray.shutdown()


def _start(address: str) -> None:
    import ray

    # Looking for TPUs can also lead Ray to a metadata address.
    own = {"num_cpus": cpu_count(), "num_gpus": 0, "resources": {"TPU": 0}, "include_dashboard": False}
    options = {**own, "object_store_memory": _OBJECT_STORE_BYTES} if address == LOCAL else {}
    try:
        if place := host_and_port(address):  # Ray itself would keep trying for minutes.
            socket.create_connection(place, _ANSWER_WITHIN_S).close()
        ray.init(address, logging_level=logging.CRITICAL, log_to_driver=False, **options)
    except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        if address == LOCAL:
            raise SettingError(
                f"Ray did not start ({error}): leave out --ray, which is as fast here."
            ) from error
        raise SettingError(
            f"Cannot join the Ray cluster at '{address}' ({error}): check that `ray start --head` is running "
            "there, and that this machine is one of its nodes."
        ) from error
