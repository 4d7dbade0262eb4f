"""A stand-in for a node's kubelet, which runs Pods in namespaces instead of containers. See docs/testbed.md.

Usage: main.py SITE ADDRESS CPUS GPUS, on a node of a testbed.
"""

import asyncio
import os
import platform
import sys
import threading
from pathlib import Path

from cluster import Json, Node, now
from pod import Pod
from server import PORT, listen


def register(node: Node, cpus: str, gpus: str) -> None:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 1024
    capacity = {"cpu": cpus, "memory": f"{memory}Ki", "pods": "110", "ephemeral-storage": "100Gi"}
    if gpus != "0":
        capacity["nvidia.com/gpu"] = gpus
    architecture = {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
    labels = {"kubernetes.io/hostname": node.name, "kubernetes.io/os": "linux", "kubernetes.io/arch": architecture}
    node.call("POST", "nodes", {
        "metadata": {"name": node.name, "labels": labels},
        "status": {
            "capacity": capacity,
            "allocatable": capacity,
            "conditions": [{"type": "Ready", "status": "True", "reason": "KubeletReady", "lastHeartbeatTime": now()}],
            "addresses": [{"type": "InternalIP", "address": node.address}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": PORT}},
            "nodeInfo": {"kubeletVersion": "stand-in", "operatingSystem": "linux", "architecture": architecture},
        },
    })


def run_pods(node: Node, pods: dict[str, Pod]) -> None:
    for manifest, gone in node.watch("pods", f"spec.nodeName={node.name}"):
        uid = manifest["metadata"]["uid"]
        is_new = uid not in pods
        if is_new:
            pods[uid] = Pod(node, manifest)
        pods[uid].update(manifest, gone)
        if is_new:
            threading.Thread(target=pods[uid].run, daemon=True).start()
        if gone:
            del pods[uid]


def provide_volumes(node: Node) -> None:
    """The scheduler holds a Pod back until its claims are bound, so each claim gets a volume made for it."""
    for claim, gone in node.watch("persistentvolumeclaims"):
        if not gone and "volumeName" not in claim["spec"]:
            node.tell("POST", "persistentvolumes", volume_for(node, claim["metadata"], claim["spec"]))


def volume_for(node: Node, claim: Json, wanted: Json) -> Json:
    return {
        "metadata": {"name": f"pvc-{claim['uid']}"},
        "spec": {
            "claimRef": {key: claim[key] for key in ("namespace", "name", "uid")},
            "capacity": wanted["resources"]["requests"],
            "accessModes": wanted["accessModes"],
            "storageClassName": wanted.get("storageClassName", ""),
            "hostPath": {"path": str(node.claim_folder(claim["namespace"], claim["name"]))},
        },
    }


async def main(site: str, address: str, cpus: str, gpus: str) -> None:
    # The name by which `testbed-ctl ps` knows a server.
    Path("/proc/self/comm").write_text("kubelet-standin")
    node = Node(Path(os.environ["TESTBED"]), site, platform.node(), address)
    pods: dict[str, Pod] = {}
    server = await listen(node, pods)
    register(node, cpus, gpus)
    threading.Thread(target=run_pods, args=(node, pods), daemon=True).start()
    if node.name == f"{site}1":
        threading.Thread(target=provide_volumes, args=(node,), daemon=True).start()
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
