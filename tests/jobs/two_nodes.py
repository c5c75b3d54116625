"""A real Ray cluster of two nodes, on loopback. It prints its address, and a line of input kills a node."""

import sys

from tellapart.workflows.cluster.connecting import keeping_to_itself

with keeping_to_itself():
    from ray.cluster_utils import Cluster

    cluster = Cluster()
    node = {"num_cpus": 1, "resources": {"TPU": 0}, "include_dashboard": False}
    notice_a_death = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}
    try:
        cluster.add_node(**node, _system_config=notice_a_death)
        second = cluster.add_node(**node)
        print(cluster.address, flush=True)
        for _ in sys.stdin:
            cluster.remove_node(second, allow_graceful=False)
            print("killed", flush=True)
    finally:
        cluster.shutdown()
