"""Turns snakemake's DAG into Farflow's list of jobs."""
from __future__ import annotations

import os
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import farflow_bash as bash
from farflow_checks import check_jobs, keeps_protected
from farflow_code import VARIABLE, names_in
from farflow_commands import Command, Commands
from farflow_profile import Profile
from farflow_reply import line_of, refuse
from farflow_settings import GPUS, Evaluator, Settings
from farflow_software import Software
from snakemake.io import is_flagged
from snakemake.shell import shell

MAX_SCRIPT_BYTES = 500_000_000
APPLIED = {"_cores", "_nodes", "tmpdir", "mem", "mem_mb", "mem_mib", "runtime", *GPUS}
PRINTING = {"print", "logger", "info", "warning", "error", "sys", "stdout", "stderr", "format", "len"}
# A touch, or an echo of fixed words into a file.
WRITES_A_FLAG = re.compile(r"\btouch\b|(?:^|[;&\n\"'])\s*(?:echo|printf|:|true)(?: [^$`|;&<>\n]*)?>")


def relative(file: str) -> str:
    """Normalises a path, and makes it relative if it lies within the workflow's folder."""
    path = os.path.normpath(file)
    return os.path.relpath(path) if path.startswith(os.getcwd() + os.sep) else path


@dataclass
class Sites:
    """What of a rule's needs the sites are asked for. `cores` is the most that a job may reserve."""

    cores: int
    gpus: bool
    software: Software


class Listing:
    def __init__(
        self, dag: Any, profile: Profile, options: list[str], loaded: list[str], environment: dict[str, str],
        sites: Sites,
    ) -> None:
        """`environment` is the environment from before the Snakefile was loaded."""
        self.dag = dag
        self.workflow = dag.workflow
        self.profile = profile
        self.environment = environment
        self.sites = sites
        everything = sorted(dag.jobs, key=lambda job: (job.rule.name, [str(value) for value in job.wildcards]))
        check_jobs(everything, profile)
        self.jobs = [job for job in everything if job.output or job.log or not job.is_norun]
        if not self.jobs:
            refuse("the targets need no job; name a rule or a file that a rule makes")
        self.outputs = {
            relative(file): relative(file) + ("/" if is_flagged(file, "directory") else "")
            for job in self.jobs for file in job.output
        }
        self.writers = Counter(path for job in self.jobs for path in self.records(job))
        self.workflow.iocache.deactivate()
        self.commands = Commands(self.workflow, options, loaded, Evaluator([*self.outputs, *self.writers]))
        self.warnings: dict[str, dict[str, None]] = {}
        self.script_bytes = 0
        around_commands = f"{shell._process_prefix} {shell._process_suffix}"
        self.variables = {*self.workflow.envvars, *VARIABLE.findall(around_commands)}

    def note(self, text: str, subject: str) -> None:
        self.warnings.setdefault(text, {})[subject] = None

    def content(self) -> dict[str, Any]:
        entries = {job: self.entry(job) for job in self.jobs}
        satisfied = [
            entry["id"] for job, entry in entries.items()
            if job.output and not job.input and all(map(os.path.exists, job.output)) or keeps_protected(job)
        ]
        results = self.results(entries)
        listed = list(entries.values())
        if self.has_handler("onerror"):
            self.note("a handler is not run when a job fails", "onerror")
        if self.has_handler("onsuccess"):
            last = [entry for job, entry in entries.items() if not entries.keys() & self.dag.depending[job].keys()]
            inputs = [*(path for entry in last for path in entry["outputs"]), *self.wanted(entries)]
            after = [entry["id"] for entry in last if not entry["outputs"]]
            listed.append(self.handler("onsuccess", list(dict.fromkeys(inputs)), after))
            results.append("onsuccess")
        if self.has_handler("onstart"):
            for entry in listed:
                entry["after"].append("onstart")
            listed.insert(0, self.handler("onstart", [], []))
            results.append("onstart")
        warnings = [f"{text}: {', '.join(subjects)}" for text, subjects in self.warnings.items()]
        return {"jobs": listed, "results": results, "satisfied": satisfied, "warnings": warnings}

    def wanted(self, entries: dict[Any, dict[str, Any]]) -> list[str]:
        """The inputs of targets such as `all`, which have no outputs except touch() flags. They become results."""
        made = {path for entry in entries.values() for path in entry["outputs"]}
        summaries = (job for job in self.dag.targetjobs if all(is_flagged(file, "touch") for file in job.output))
        return sorted(made.intersection(self.path(file) for job in summaries for file in job.input))

    def results(self, entries: dict[Any, dict[str, Any]]) -> list[str]:
        targets = (entries[job]["id"] for job in self.dag.targetjobs if job in entries)
        records = (path for job in entries for path in self.own_records(job))
        return sorted({*targets, *self.wanted(entries), *records})

    def path(self, file: str) -> str:
        """The output that is the file or a directory containing it. If there is none, the file's own path."""
        path = part = relative(file)
        while part.strip("/") and part not in self.outputs:
            part = os.path.dirname(part)
        return self.outputs.get(part, path)

    def records(self, job: Any) -> set[str]:
        return {relative(file) for file in [*job.log, job.benchmark] if file}

    def own_records(self, job: Any) -> list[str]:
        """The logs and benchmark to declare as outputs. Others are in a directory output, or are kept as side files."""
        return sorted(
            path for path in self.records(job)
            if self.writers[path] == 1 and not path.startswith(("/", "../")) and self.path(path) == path
        )

    def entry(self, job: Any) -> dict[str, Any]:
        self.note_unused(job)
        settings = self.commands.settings(job)
        software = self.sites.software.of(job)
        command = self.commands.of(job, settings.attempts, software)
        records = self.own_records(job)
        values = [str(value).replace("\\", "\\\\").replace(",", "\\,").replace("]", "\\]") for value in job.wildcards]
        return {
            **self.common(command, list(bash.around(job, command.bash, records)), list(map(self.path, job.input))),
            "id": job.rule.name + (f"[{','.join(values)}]" if values else ""),
            "kind": job.rule.name,
            "outputs": list(dict.fromkeys([*map(self.path, job.output), *records])),
            "settings": {**self.reserved(settings), **software, "retries": str(job.restart_times or 0)},
            "line": line_of(job.rule),
            "always": not job.output,
            "stamp": any(is_flagged(file, "touch") for file in job.output) or bool(WRITES_A_FLAG.search(command.text)),
        }

    def reserved(self, settings: Settings) -> dict[str, Any]:
        reserved: dict[str, Any] = {"cores": str(min(settings.cores, self.sites.cores))}
        if settings.memory_mb:
            reserved["memory"] = f"{settings.memory_mb}MB"
        if settings.minutes:
            reserved["estimate"] = {"time": f"{settings.minutes}m"}
        if settings.gpus and self.sites.gpus:
            reserved["resources"] = {"gpu": str(settings.gpus)}
        return reserved

    def has_handler(self, name: str) -> bool:
        code = getattr(self.workflow, "_" + name).__code__
        if code.co_name == "<lambda>" or self.profile.is_set("no-hooks"):
            return False
        if names_in(code) <= PRINTING:
            self.note("a handler that only prints is not run", name)
            return False
        return True

    def handler(self, name: str, inputs: list[str], after: list[str]) -> dict[str, Any]:
        command = self.commands.handler(name)
        common = self.common(command, [command.bash], inputs)
        return {**common, "id": name, "kind": name, "outputs": [], "after": after, "settings": {}, "always": True}

    def common(self, command: Command, lines: list[str], inputs: list[str]) -> dict[str, Any]:
        script = bash.script([*bash.environment(self.environment), *lines])
        self.script_bytes += len(script)
        if self.script_bytes > MAX_SCRIPT_BYTES:
            refuse("the jobs' commands pass 500 MB; turn the commonest run: rule into a shell: rule")
        helpers = [path for path in command.helpers if path not in inputs]
        inputs = list(dict.fromkeys(inputs))
        # Farflow passes on the user's environment variables that the text refers to.
        text = command.text + "".join(f"\n${name}" for name in sorted(command.variables | self.variables))
        return {"script": script, "text": text, "inputs": inputs, "helpers": helpers, "after": []}

    def note_unused(self, job: Any) -> None:
        rule = job.rule
        if any(path.startswith(("/", "../")) for path in self.records(job)):
            self.note("a log or benchmark outside the folder is written on the node", rule.name)
        if self.workflow.is_local(rule) and not rule.norun:
            self.note("localrules may run at any site", rule.name)
        if isinstance(rule.resources["_cores"], int) and rule.resources["_cores"] > self.workflow.cores:
            self.note(f"threads are cut to {self.workflow.cores}, which --param snakemake.cores=N changes", rule.name)
        for name in sorted(rule.resources.keys() - APPLIED):
            self.note("resources other than mem_mb, runtime and gpu are not reserved", name)
