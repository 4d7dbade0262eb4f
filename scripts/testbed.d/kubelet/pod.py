"""A Pod's life on the stand-in kubelet: it waits, runs once, reports its status, and is stopped and deleted."""

import os
import shutil
import signal
import subprocess
import threading
import time

import container
from cluster import Json, Node, now
from plan import Planner, Waiting

# `testbed-ctl pod` sets this annotation.
VERDICT = "testbed/verdict"
EVICTED = {"reason": "Evicted", "message": "The node was low on resource: memory."}
TOO_LATE = {"reason": "DeadlineExceeded", "message": "Pod was active on the node longer than the specified deadline"}
NEVER_RAN = {"exitCode": 137, "reason": "ContainerStatusUnknown",
             "message": "The container could not be located when the pod was terminated"}


class Pod:
    def __init__(self, node: Node, manifest: Json) -> None:
        self.node, self.manifest = node, manifest
        self.identity = {key: manifest["metadata"][key] for key in ("namespace", "name", "uid")}
        self.container = manifest["spec"]["containers"][0]
        self.folder = node.folder / "pods" / self.identity["uid"]
        self.log = self.folder / "log"
        self.plan: Json = {}
        self.process: subprocess.Popen[bytes] | None = None
        self.ended = False
        self._path = "namespaces/{namespace}/pods/{name}".format(**self.identity)
        self._start_time, self._born = now(), time.monotonic()
        self._lock = threading.RLock()
        self._stopping, self._deleted = threading.Event(), threading.Event()
        self._timers: dict[str, threading.Timer] = {}
        self._failure: Json = {}
        self._out_of_memory = False
        self._conditions: dict[str, Json] = {}

    def update(self, manifest: Json, gone: bool) -> None:
        metadata = manifest["metadata"]
        with self._lock:
            self.manifest = manifest
            verdict = metadata.get("annotations", {}).get(VERDICT)
            if verdict == "oom":
                self._out_of_memory = True
                self._signal(signal.SIGKILL)
            elif verdict == "evict":
                self._stop(1, EVICTED)
            if gone or "deletionTimestamp" in metadata:
                self._stop(max(1, metadata.get("deletionGracePeriodSeconds", 0)), {})
                self._deleted.set()
            if seconds := manifest["spec"].get("activeDeadlineSeconds"):
                grace = manifest["spec"]["terminationGracePeriodSeconds"]
                left = self._born + seconds - time.monotonic()
                self._once(f"deadline {seconds}", threading.Timer(left, self._stop, (grace, TOO_LATE)))

    def run(self) -> None:
        self.folder.mkdir(parents=True)
        try:
            end = self._follow() if self._start() else NEVER_RAN
        except (container.StartError, OSError) as error:
            self._warn("Failed", f"Error: {error}")
            end = {"exitCode": 128, "reason": "StartError", "message": str(error), "finishedAt": now()}
        with self._lock:
            self.ended = True
            for timer in self._timers.values():
                timer.cancel()
        self._report("Failed" if end["exitCode"] or self._failure else "Succeeded", {"terminated": end}, self._failure)
        shutil.rmtree(self.folder / "volumes", ignore_errors=True)
        self._deleted.wait()
        self.node.tell("DELETE", self._path, {"gracePeriodSeconds": 0, "preconditions": {"uid": self.identity["uid"]}})
        shutil.rmtree(self.folder, ignore_errors=True)

    def _start(self) -> bool:
        """Tries until the container runs or the Pod is stopped."""
        self._report("Pending", {"waiting": {"reason": "ContainerCreating"}})
        pause, last = 0.5, ""
        while not self._stopping.is_set():
            try:
                self.plan = Planner(self.node, self.manifest, self.folder).plan()
            except Waiting as waiting:
                if waiting.message != last:
                    last = waiting.message
                    self._explain(waiting)
                self._stopping.wait(pause)
                pause = min(2 * pause, 8)
                continue
            with self._lock:
                if not self._stopping.is_set():
                    self.log.touch()
                    self.process = container.start(self.plan)
                    return True
        return False

    def _explain(self, waiting: Waiting) -> None:
        self._warn(waiting.event, waiting.message)
        # A kubelet tells of a failed mount only in an Event.
        if waiting.reason != "ContainerCreating":
            self._report("Pending", {"waiting": {"reason": waiting.reason, "message": waiting.message}})
        if waiting.reason == "ErrImagePull" and not self._stopping.wait(2):
            message = f'Back-off pulling image "{self.container["image"]}": ErrImagePull: {waiting.message}'
            self._report("Pending", {"waiting": {"reason": "ImagePullBackOff", "message": message}})

    def _follow(self) -> Json:
        assert self.process and self.process.stdout
        started = now()
        self._report("Running", {"running": {"startedAt": started}})
        with self.process.stdout as output, self.log.open("ab", buffering=0) as log:
            while data := os.read(output.fileno(), 65536):
                log.write(data)
        code = self.process.wait()
        code = 128 - code if code < 0 else code
        reason = "OOMKilled" if self._out_of_memory and code == 137 else "Error" if code else "Completed"
        message = (self.folder / "message").read_bytes()[-4096:]
        if code and not message and self.container["terminationMessagePolicy"] == "FallbackToLogsOnError":
            message = b"".join(self.log.read_bytes()[-2048:].splitlines(keepends=True)[-80:])
        return {"exitCode": code, "reason": reason, "message": message.decode(errors="replace"),
                "startedAt": started, "finishedAt": now()}

    def _stop(self, grace: int, failure: Json) -> None:
        with self._lock:
            if not self._stopping.is_set() and not self.ended:
                self._failure = failure
                self._stopping.set()
                self._signal(signal.SIGTERM)
            self._once(f"kill {grace}", threading.Timer(grace, self._signal, (signal.SIGKILL,)))

    def _once(self, name: str, timer: threading.Timer) -> None:
        if not self.ended and self._timers.setdefault(name, timer) is timer:
            timer.start()

    def _signal(self, number: int) -> None:
        if self.process:
            self.process.send_signal(number)

    def _report(self, phase: str, state: Json, failure: Json | None = None) -> None:
        running = phase == "Running"
        why = {"Running": None, "Pending": "ContainersNotReady", "Succeeded": "PodCompleted"}.get(phase, "PodFailed")
        self._set_condition("Initialized", True)
        self._set_condition("PodReadyToStartContainers", running)
        self._set_condition("ContainersReady", running, why)
        self._set_condition("Ready", running, why)
        if failure is EVICTED:
            self._set_condition("DisruptionTarget", True, "TerminationByKubelet")
        address = self.node.address
        self.node.tell("PATCH", f"{self._path}/status", {"metadata": {"uid": self.identity["uid"]}, "status": {
            "phase": phase, "startTime": self._start_time, "conditions": list(self._conditions.values()),
            "hostIP": address, "hostIPs": [{"ip": address}], "podIP": address, "podIPs": [{"ip": address}],
            "containerStatuses": [{"name": self.container["name"], "image": self.container["image"], "imageID": "",
                                   "state": state, "ready": running, "started": running, "restartCount": 0}],
            **(failure or {}),
        }})

    def _set_condition(self, kind: str, holds: bool, reason: str | None = None) -> None:
        if self._conditions.get(kind, {}).get("status") != str(holds):
            self._conditions[kind] = {"type": kind, "status": str(holds), "lastTransitionTime": now()}
        self._conditions[kind]["reason"] = reason

    def _warn(self, reason: str, message: str) -> None:
        self.node.tell("POST", f"namespaces/{self.identity['namespace']}/events", {
            "metadata": {"generateName": f"{self.identity['name']}-"},
            "involvedObject": {"apiVersion": "v1", "kind": "Pod", **self.identity},
            "source": {"component": "kubelet", "host": self.node.name},
            "type": "Warning", "reason": reason, "message": message,
            "count": 1, "firstTimestamp": now(), "lastTimestamp": now(),
        })
