"""Evaluates a job's params and resources for each attempt, or finds that they must be evaluated on the node."""
from __future__ import annotations

import errno
import os
from dataclasses import dataclass, field
from functools import lru_cache
from types import FunctionType
from typing import Any, Callable, Iterable, Set

import farflow_files as files
import farflow_node as node
import farflow_version as api
from farflow_reply import Refused
from farflow_storage import stored_inputs
from snakemake import utils

# The names under which Snakefiles ask for GPUs.
GPUS = ("gpu", "gpus", "nvidia_gpu")
# Tells whether a job reads any of the named resources.
Reads = Callable[[Set[str]], bool]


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


@lru_cache(maxsize=None)
def without_running(function: FunctionType) -> tuple[FunctionType, list[str]]:
    """A copy of a shell: rule's function that only adds its command to the list."""
    commands: list[str] = []

    def shell(command: str, *arguments: Any, **keywords: Any) -> None:
        commands.append(utils.format(command, *arguments, stepout=2, **keywords))

    scope = {**function.__globals__, "shell": shell}
    return FunctionType(function.__code__, scope, None, function.__defaults__, function.__closure__), commands


def command_of(job: Any) -> str:
    """The command that snakemake would run. That which it prints, job.shellcmd, is filled from other variables."""
    function, commands = without_running(job.rule.run_func)
    paths = {name: getattr(job, name)._plainstrings() for name in ("input", "output", "log")}
    api.call(
        function, **paths, params=job.params, wildcards=job.wildcards, threads=job.threads, resources=job.resources,
        rule=job.rule.name, jobid=job.jobid, basedir=job.rule.basedir, version=getattr(job.rule, "version", None),
    )
    return commands.pop()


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
        files.watchers.append(self.watch)

    def watch(self, action: str, given: Any) -> None:
        if not self.watching:
            return
        if action == "run":
            self.looked = True
        elif action == "list":
            folder = files.inside(given)
            self.looked |= folder is not None and (folder in self.folders or self.is_made(folder))
        else:
            self.hide(given, action != "lstat")

    def is_made(self, path: str) -> bool:
        return files.enclosing(path, self.made) is not None

    def hide(self, given: Any, counts: bool) -> None:
        path = files.inside(given)
        if path and self.is_made(path):
            self.looked |= counts
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), given)
        if path and counts and path not in self.folders:
            # The file may be a side file, which a job writes beside its outputs.
            beside = os.path.dirname(path) in self.folders if "/" in path else path.partition(".")[0] in self.stems
            self.looked |= beside or not os.access(path, os.F_OK)

    def settings(self, job: Any, reads_resources: Reads, has_parents: bool) -> Settings:
        settings = Settings()
        self.watching, self.looked = has_parents or bool(stored_inputs(job)), False
        try:
            settings.attempts = self.attempts(job, reads_resources, settings)
        except Refused:
            raise
        except Exception:
            if not self.looked:
                raise
        finally:
            self.watching = False
        return settings

    def attempts(self, job: Any, reads_resources: Reads, reserved: Settings) -> list[Attempt]:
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
        threads = api.declared_resources(job.rule)["_cores"][1]
        if self.looked:
            self.watching = False
            unknown = {name for name, value in each[0].items() if isinstance(value, api.TBDString)}
            if callable(threads) or "tmpdir" in unknown or reads_resources(unknown or set(each[0].keys())):
                return []
            self.watching = True
        self.looked = False
        attempts: list[Attempt] = []
        for resources in each:
            if not attempts or node.renews_params(job):
                job._resources, job._params = resources, None
            params = job.params
            job._resources = resources
            attempts.append(Attempt(params, dict(resources.items()), command_of(job) if job.is_shell else None))
        return [] if self.looked else attempts
