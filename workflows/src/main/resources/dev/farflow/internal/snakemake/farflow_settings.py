"""Evaluates a job's params and resources for each attempt, or finds that they must be evaluated on the node."""
from __future__ import annotations

import errno
import os
import sys
from dataclasses import dataclass, field
from typing import Any, Callable, Iterable

import farflow_node as node
from snakemake.common import TBDString

# The names under which Snakefiles ask for GPUs.
GPUS = ("gpu", "gpus", "nvidia_gpu")


@dataclass
class Attempt:
    params: Any
    resources: dict[str, Any]
    command: str | None


@dataclass
class Settings:
    """`attempts` is empty if the job's command depends on files that are not made yet."""

    cores: int = 1
    memory_mb: int | None = None
    minutes: int | None = None
    gpus: int = 0
    attempts: list[Attempt] = field(default_factory=list)


def count_of(gpus: Any) -> int:
    """Reads a number, or the last part of a text such as a100:2."""
    last = str(gpus).rpartition(":")[2]
    return int(last) if last.isdecimal() else 0


class Evaluator:
    """Evaluates a job's functions early, and detects those that depend on the files of other jobs.

    Snakemake calls them once the inputs exist. During listing those files are missing or stale, so they are hidden,
    and `looked` records whether a function tried to use one.
    """

    def __init__(self, made: Iterable[str]) -> None:
        self.made = set(made)
        self.stems = {path.partition(".")[0] for path in self.made if "/" not in path}
        self.folders: set[str] = set()
        for path in self.made:
            while path and os.path.dirname(path) not in self.folders:
                path = os.path.dirname(path)
                self.folders.add(path)
        self.watching = False
        self.looked = False
        sys.addaudithook(self.audit)
        for name in ("stat", "lstat"):
            setattr(os, name, self.watched(getattr(os, name), name == "stat"))

    def watched(self, stat: Callable[..., os.stat_result], counts: bool) -> Callable[..., os.stat_result]:
        def call(path: Any, **options: Any) -> os.stat_result:
            if self.watching:
                self.hide(path, counts)
            return stat(path, **options)

        return call

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self.watching or event not in ("open", "os.listdir", "os.scandir", "os.system", "subprocess.Popen"):
            return
        if sys._getframe(1).f_code.co_filename.startswith("<frozen importlib"):
            return
        if event == "open":
            self.hide(arguments[0], True)
        elif event in ("os.listdir", "os.scandir"):
            folder = self.inside(arguments[0] or ".")
            self.looked |= folder is not None and (folder in self.folders or self.is_made(folder))
        else:
            self.looked = True

    def inside(self, path: Any) -> str | None:
        """The path relative to the workflow's folder: "" for the folder itself, and None for anything outside it."""
        if isinstance(path, int):
            return None
        relative = os.path.relpath(os.fsdecode(path), node.HERE)
        return None if relative.split("/")[0] == ".." else "" if relative == "." else relative

    def is_made(self, path: str) -> bool:
        return bool(path) and (path in self.made or self.is_made(os.path.dirname(path)))

    def hide(self, given: Any, counts: bool) -> None:
        path = self.inside(given)
        if path and self.is_made(path):
            self.looked |= counts
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), given)
        if path and counts and path not in self.folders:
            # The file may be a side file, which a job writes beside its outputs.
            beside = os.path.dirname(path) in self.folders if "/" in path else path.partition(".")[0] in self.stems
            self.looked |= beside or not os.access(path, os.F_OK)

    def settings(self, job: Any, reads_resources: bool) -> Settings:
        settings = Settings()
        self.watching, self.looked = bool(job.dag.dependencies[job]), False
        try:
            settings.attempts = self.attempts(job, reads_resources, settings)
        except Exception:
            if not self.looked:
                raise
        finally:
            self.watching = False
        return settings

    def attempts(self, job: Any, reads_resources: bool, reserved: Settings) -> list[Attempt]:
        each = []
        for number in range(1, (job.restart_times or 0) + 2):
            job.attempt = number
            each.append(job.resources)
        reserved.cores = max([1, *(resources._cores for resources in each if isinstance(resources._cores, int))])
        if isinstance(each[0].get("mem_mb"), int):
            reserved.memory_mb = each[0].mem_mb
        if isinstance(each[0].get("runtime"), int):
            reserved.minutes = each[0].runtime
        reserved.gpus = max(count_of(resources.get(name)) for resources in each for name in GPUS)
        if self.looked and (
            reads_resources or callable(job.rule.resources["_cores"]) or isinstance(each[0].tmpdir, TBDString)
        ):
            return []
        self.looked = False
        attempts: list[Attempt] = []
        for resources in each:
            if not attempts or node.renews_params(job):
                job._resources, job._params = resources, None
            params = job.params
            job._resources = resources
            attempts.append(Attempt(params, dict(resources.items()), job.shellcmd))
        return [] if self.looked else attempts
