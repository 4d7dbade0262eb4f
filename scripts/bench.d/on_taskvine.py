"""Runs a JSON workflow of plain commands on local TaskVine workers, and prints what its log says as JSON.

Every file but the results is a temporary file, which stays on the workers and goes from one to another directly.
"""

import argparse
import collections
import json
import pathlib
import subprocess
import sys
import time

import ndcctools.taskvine as vine


def start_workers(manager, count, slots):
    """Returns once all have joined, so that the first cannot take the work before the others are there."""
    workers = [
        subprocess.Popen(
            ["vine_worker", f"--cores={slots}", "--memory=4000", "--disk=8000", f"--workspace=worker-{number}"]
            + ["--parent-death", "--single-shot", "127.0.0.1", str(manager.port)],
            stdout=subprocess.DEVNULL,
        )
        for number in range(count)
    ]
    deadline = time.monotonic() + 60
    while count > 1 and manager.stats.total_cores < count * slots:
        manager.wait(1)
        if time.monotonic() > deadline:
            sys.exit("TaskVine's workers did not join within a minute")
    return workers


def submit(manager, workflow):
    results = workflow["results"]
    files = {}
    for step in workflow["tasks"].values():
        task = vine.Task(step["run"], cores=1)
        for path in step.get("inputs", []):
            task.add_input(files[path], path)
        for path in step["outputs"]:
            files[path] = manager.declare_file(path) if path in results else manager.declare_temp()
            task.add_output(files[path], path)
        manager.submit(task)


def finish(manager):
    """Returns the worker of each task."""
    placement = {}
    while not manager.empty():
        task = manager.wait(5)
        if task and not task.successful():
            sys.exit(f"TaskVine could not run '{task.command}': {task.result}, {task.output}")
        if task:
            placement[task.id] = task.addrport
    return placement


def bytes_between_workers(log):
    """A worker reports each file that enters its cache. The first to report a temporary file made it."""
    holders = collections.defaultdict(set)
    moved = 0
    for line in log.read_text().splitlines():
        match line.split():
            case [_, _, "WORKER", worker, "CACHE_UPDATE", file, size, *_] if file.startswith("temp-"):
                if holders[file] and worker not in holders[file]:
                    moved += int(size)
                holders[file].add(worker)
    return moved


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workflow", type=pathlib.Path, help="lists each task after those that it reads from")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--slots", type=int, default=1)
    parser.add_argument("--queue", type=int, default=1, help="tasks that each slot may be given at once")
    options = parser.parse_args()

    # With no project name, a manager tells no catalog server of itself.
    with vine.Manager(port=0, shutdown=True) as manager:
        manager.enable_peer_transfers()
        manager.set_scheduler("files")
        manager.tune("resource-submit-multiplier", options.queue)
        log = pathlib.Path(manager.logging_directory, "transactions")
        workers = start_workers(manager, options.workers, options.slots)
        submit(manager, json.loads(options.workflow.read_text()))
        placement = finish(manager)
    for worker in workers:
        worker.wait()
    print(json.dumps({"crossSiteBytes": bytes_between_workers(log), "placement": placement}))


main()
