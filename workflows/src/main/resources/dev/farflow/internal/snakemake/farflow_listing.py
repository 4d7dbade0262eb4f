"""Turns snakemake's DAG into Farflow's list of jobs."""
from __future__ import annotations

import os
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import farflow_bash as bash
import farflow_version as api
from farflow_checkpoints import KnownDag
from farflow_checks import check_jobs, keeps_protected
from farflow_code import VARIABLE, names_in
from farflow_commands import Command, Commands
from farflow_files import enclosing, relative
from farflow_loading import Loading
from farflow_profile import Profile
from farflow_reply import Refused, line_of, refuse, stop_if_refused
from farflow_settings import GPUS, Evaluator, Settings
from farflow_software import Software
from farflow_storage import stored_inputs, uri_of
from farflow_union import FINISHED
from snakemake.io import is_flagged

MAX_SCRIPT_BYTES = 500_000_000
APPLIED = {"_cores", "_nodes", "tmpdir", "shell_exec", "mem", "mem_mb", "mem_mib", "runtime", *GPUS}
PRINTING = {"print", "logger", "info", "warning", "error", "sys", "stdout", "stderr", "format", "len"}
# A touch, or an echo of fixed words into a file.
WRITES_A_FLAG = re.compile(r"\btouch\b|(?:^|[;&\n\"'])\s*(?:echo|printf|:|true)(?: [^$`|;&<>\n]*)?>")


def place_in_order(job: Any) -> tuple[Any, ...]:
    """The order of the list is that in which jobs' appends to one file are kept."""
    return -job.dag._priority.get(job, 0), job.rule.name, [str(value) for value in job.wildcards]


def id_of(job: Any) -> str:
    values = [str(value).replace("\\", "\\\\").replace(",", "\\,").replace("]", "\\]") for value in job.wildcards]
    return str(job.rule.name) + (f"[{','.join(values)}]" if values else "")


def pipes_of(job: Any) -> list[Any]:
    return [file for file in job.output if is_flagged(file, "pipe")]


@dataclass
class Sites:
    """What of a rule's needs the sites are asked for. `cores` is the most that a job may reserve."""

    cores: int
    gpus: bool
    software: Software


class Listing:
    def __init__(self, known: KnownDag, profile: Profile, options: list[str], loading: Loading, sites: Sites) -> None:
        self.known = known
        self.workflow = known.dag.workflow
        self.profile = profile
        self.loading = loading
        self.sites = sites
        everything = sorted(known.parents, key=place_in_order)
        check_jobs(everything, profile)
        self.jobs = [job for job in everything if job in known.ready and (job.output or job.log or not job.is_norun)]
        made = {relative(file): is_flagged(file, "directory") for job in self.jobs for file in job.output}
        self.outputs = {
            path: path + ("/" if is_directory else "") for path, is_directory in made.items()
            if not enclosing(os.path.dirname(path), made)
        }
        self.writers = Counter(path for job in self.jobs for path in self.records(job))
        self.temporary = {
            self.path(file) for job in self.jobs for file in [*job.temp_output, *pipes_of(job)]
            if relative(file) not in known.checkpoints.target_files
            and (job not in known.targets or job.rule.name == self.workflow.default_target)
        }
        api.stop_caching(self.workflow)
        self.commands = Commands(sites.software.sources, options, loading, Evaluator([*self.outputs, *self.writers]))
        self.warnings: dict[str, dict[str, None]] = {}
        self.script_bytes = 0
        around_commands = " ".join(api.shell_settings())
        self.variables = {*self.workflow.envvars, *VARIABLE.findall(around_commands)}

    def note(self, text: str, subject: str) -> None:
        self.warnings.setdefault(text, {})[subject] = None

    def content(self) -> dict[str, Any]:
        entries = self.entries()
        satisfied = [entry["id"] for job, entry in entries.items() if self.is_satisfied(job)]
        stop_if_refused()
        results = self.results(entries)
        listed = list(entries.values())
        if self.has_handler("onerror"):
            self.note("a handler is not run when a job fails", "onerror")
        if self.has_handler("onsuccess") and not self.known.pending:
            parents = {parent for job in entries for parent in self.known.parents[job]}
            last = [entry for job, entry in entries.items() if job not in parents]
            outputs = [*(path for entry in last for path in entry["outputs"]), *self.wanted(entries)]
            inputs = [path for path in outputs if path not in self.temporary]
            after = [entry["id"] for entry in last if self.temporary.issuperset(entry["outputs"])]
            listed.append(self.handler("onsuccess", list(dict.fromkeys(inputs)), after))
            results.append("onsuccess")
        if self.has_handler("onstart"):
            for entry in listed:
                entry["after"].append("onstart")
            listed.insert(0, self.handler("onstart", [], []))
            results.append("onstart")
        warnings = [f"{text}: {', '.join(subjects)}" for text, subjects in self.warnings.items()]
        return {
            "jobs": listed, "results": results, "needed": self.needed(entries), "satisfied": satisfied,
            "warnings": warnings, "awaited": self.awaited(), "consulted": self.known.consulted(),
            "loaded": self.loading.files(self.workflow), "temporary": sorted(self.temporary),
        }

    def entries(self) -> dict[Any, dict[str, Any]]:
        entries = {}
        for job in self.jobs:
            try:
                entries[job] = self.entry(job)
            except Refused as refusal:
                refuse(str(refusal), job.rule)
        return entries

    def is_satisfied(self, job: Any) -> bool:
        """A checkpoint never is, since what lies in the folder must not decide the DAG."""
        if job.is_checkpoint or not FINISHED.isdisjoint(map(relative, job.output)):
            return False
        is_source = job.output and all(file.is_ancient for file in job.input) and all(map(os.path.exists, job.output))
        return bool(is_source) or keeps_protected(job)

    def awaited(self) -> list[dict[str, str]]:
        """For each rule with jobs whose inputs are unknown, the outputs that decide them."""
        waits = {(job.rule.name, path) for job, paths in self.known.waiting.items() for path in paths}
        listed = ((rule, path) for rule, path in sorted(waits) if enclosing(path, self.outputs))
        return [{"kind": rule, "output": self.path(path)} for rule, path in listed]

    def wanted(self, entries: dict[Any, dict[str, Any]]) -> list[str]:
        """The inputs of targets such as `all`, which have no outputs except touch() flags. They become results."""
        made = {path for entry in entries.values() for path in entry["outputs"]}
        summaries = (
            job for job in self.known.targets - self.known.waiting.keys()
            if all(is_flagged(file, "touch") for file in job.output)
        )
        return sorted(made.intersection(self.path(file) for job in summaries for file in job.input))

    def results(self, entries: dict[Any, dict[str, Any]]) -> list[str]:
        targets = (entries[job] for job in self.known.targets if job in entries)
        outputs = (result for entry in targets for result in entry["outputs"] or [entry["id"]])
        records = (path for job in entries for path in self.own_records(job))
        return sorted({*outputs, *self.wanted(entries), *records} - self.temporary)

    def needed(self, entries: dict[Any, dict[str, Any]]) -> list[str]:
        """The jobs that must run even if no result leads to them, such as a checkpoint that only decides the DAG."""
        known = self.known
        needed = known.targets.union(*(known.parents[job] for job in known.pending | known.targets))
        return [entry["id"] for job, entry in entries.items() if job in needed or job.is_checkpoint]

    def path(self, file: str) -> str:
        """The output that is the file or a directory containing it. If there is none, the file's own path or URI."""
        output = enclosing(relative(file), self.outputs)
        return self.outputs[output] if output else uri_of(file) or relative(file)

    def input(self, file: str) -> str:
        """A file of a checkpoint's directory is an input by itself, and so travels alone."""
        path = relative(file)
        if enclosing(path, FINISHED) and os.path.exists(path):
            return path + ("/" if os.path.isdir(path) else "")
        return self.path(file)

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
        asked = self.known.checkpoints.attend(job)
        settings = self.commands.settings(job, bool(self.known.parents[job]))
        software = self.sites.software.of(job)
        command = self.commands.of(job, settings.attempts, software)
        records = self.own_records(job)
        inputs = [*stored_inputs(job), *map(self.input, job.input)]
        if command.loads_snakefile:
            # Its functions run again on the node, and look at the checkpoints' outputs again.
            inputs += [self.path(path) for path in sorted(asked.finished) if enclosing(path, self.outputs)]
        outputs = [path for path in map(relative, job.output) if self.known.producers[path] is job]
        undeclared = [path for path in map(relative, job.output) if path not in outputs or path not in self.outputs]
        lines = list(bash.around(job, command.bash, records, undeclared))
        if len(outputs) < len(job.output):
            lines.append("rm -rf -- " + bash.words(path for path in undeclared if path not in outputs))
        return {
            **self.common(command, lines, inputs),
            "id": id_of(job),
            "kind": job.rule.name,
            "outputs": list(dict.fromkeys([*map(self.path, outputs), *records])),
            "settings": {
                **self.reserved(settings), **software, **self.streams(job), "retries": str(job.restart_times or 0),
            },
            "line": line_of(job.rule),
            "always": not job.output,
            "stamp": any(is_flagged(file, "touch") for file in job.output) or bool(WRITES_A_FLAG.search(command.text)),
        }

    def streams(self, job: Any) -> dict[str, list[str]]:
        """A shadow directory and ensure() need a real file."""
        paths = [
            relative(file) for file in pipes_of(job)
            if not job.is_shadow and not is_flagged(file, "ensure") and self.known.producers[relative(file)] is job
        ]
        own = [path for path in paths if self.outputs.get(path) == path]
        return {"streams": own} if own else {}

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
        script = bash.script([*bash.environment(self.loading.environment), *lines])
        self.script_bytes += len(script)
        if self.script_bytes > MAX_SCRIPT_BYTES:
            refuse("the jobs' commands pass 500 MB; turn the commonest run: rule into a shell: rule")
            stop_if_refused()
        helpers = [path for path in command.helpers if path not in inputs]
        inputs = list(dict.fromkeys(inputs))
        # Farflow passes on the user's environment variables that the text refers to.
        text = command.text + "".join(f"\n${name}" for name in sorted(command.variables | self.variables))
        return {"script": script, "text": text, "inputs": inputs, "helpers": helpers, "after": []}

    def note_unused(self, job: Any) -> None:
        rule = job.rule
        if any(path.startswith(("/", "../")) for path in self.records(job)):
            self.note("a log or benchmark outside the folder is written on the node", rule.name)
        if rule.name in self.workflow._localrules and not rule.norun:
            self.note("localrules may run at any site", rule.name)
        if rule.priority:
            self.note("priorities do not decide which job starts first", rule.name)
        resources = api.declared_resources(rule)
        if isinstance(resources["_cores"][1], int) and resources["_cores"][1] > self.workflow.cores:
            self.note(f"threads are cut to {self.workflow.cores}, which --param snakemake.cores=N changes", rule.name)
        for name in sorted(resources.keys() - APPLIED):
            self.note("resources other than mem_mb, runtime and gpu are not reserved", name)
