"""Chooses how a node runs a job: as plain Bash, as a script or function on its own, or by loading the Snakefile."""
from __future__ import annotations

import inspect
import os
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import farflow_bash as bash
import farflow_version as api
from farflow_access import narrow
from farflow_code import SOURCE_CACHE, VARIABLE, Usage, expression
from farflow_config import passes_job_on, reach_of
from farflow_loading import Loading
from farflow_portable import NotPortable, Portable
from farflow_reply import SCRATCH, Refused
from farflow_settings import Attempt, Evaluator, Settings
from farflow_sources import Script, Sources, read
from farflow_union import FETCHED

T = TypeVar("T")
# Snakemake runs a Python script with sys.executable, which would be its own Python and not the environment's.
OWN_PYTHON = "sys.executable = __import__('shutil').which('python') or sys.executable\n"


@dataclass
class Command:
    """`text` is what the user wrote, and `helpers` are files above the folder or at sites, which a view lacks."""

    bash: str
    text: str
    variables: set[str]
    helpers: list[str]
    loads_snakefile: bool = False


def without_repeats(attempts: list[T]) -> list[T]:
    """Drops equal attempts from the end, since the last entry is used for all later attempts."""
    while len(attempts) > 1 and attempts[-1] == attempts[-2]:
        attempts = attempts[:-1]
    return attempts


def source_of(attempt: Attempt) -> str | None:
    resources = {
        name: value for name, value in attempt.resources.items()
        if (name, value) != ("tmpdir", SCRATCH) and not isinstance(value, api.TBDString)
    }
    return expression(((list(attempt.params), dict(attempt.params._get_names())), resources))


def described(job: Any, attempts: list[Attempt]) -> dict[str, Any]:
    """The job for farflow_node. It has no attempts if its params and resources must be worked out there."""
    sources = without_repeats([source_of(attempt) for attempt in attempts])
    values: dict[str, Any] = {"rule": job.rule.name, "is_shell": job.is_shell}
    values["attempts"] = sources if all(sources) else []
    for name in ("input", "output", "wildcards", "log"):
        items = getattr(job, name)
        values[name] = (["".join(item) for item in items], dict(items._get_names()))
    values["benchmark"] = job.benchmark and ("".join(job.benchmark), job.benchmark_repeats or 1, job.is_run)
    return values


class Commands:
    def __init__(self, sources: Sources, options: list[str], loading: Loading, evaluator: Evaluator) -> None:
        self.workflow = sources.workflow
        self.sources = sources
        self.options = options
        self.loading = loading
        self.evaluator = evaluator
        self.portables: dict[str, Portable | None] = {}
        loaded = loading.files(self.workflow)
        self.for_loading = [*(path for path in loaded if path.startswith("../")), *FETCHED]
        code = (read(path) for path in loaded if path.endswith((".py", ".smk", "nakefile")))
        self.loading_variables = {
            match[1] for text in code for match in VARIABLE.finditer(text) if not match[0].startswith("$")
        }
        self.usages: dict[tuple[str, bool], Usage] = {}

    def settings(self, job: Any, has_parents: bool) -> Settings:
        return self.evaluator.settings(job, partial(self.reads_resources, job), has_parents)

    def reads_resources(self, job: Any, unknown: set[str]) -> bool:
        """Whether the job may read one of the resources that depend on files that are not made yet."""
        functions = (getattr(param, "callable", None) or param for param in job.rule.params)
        taken = (inspect.signature(function).parameters for function in functions if inspect.isfunction(function))
        if any("resources" in names for names in taken):
            return True
        if job.is_shell or job.is_norun:
            return "resources" in (job.rule.shellcmd or "")
        script = self.script_of(job, [])
        if not script and not job.is_run:
            return True
        text = script.text if script else self.usage(job.rule, False).text
        # A script may pass the job to a library, and that of the wrappers reads the memory.
        may_read = "resources" in text or script is not None and passes_job_on(script)
        return may_read and ("disk" in text or not all(name.startswith("disk") for name in unknown))

    def of(self, job: Any, attempts: list[Attempt], software: dict[str, Any]) -> Command:
        if job.is_norun:
            return Command("true", "", set(), [])
        commands = [attempt.command or "" for attempt in attempts]
        if job.is_shell and attempts and not job.benchmark and SOURCE_CACHE not in commands[0]:
            each = [bash.shell_command(text, attempt.resources) for text, attempt in zip(commands, attempts)]
            return Command(bash.by_attempt(without_repeats(each)), commands[0], set(), [])
        if "container" in software:
            raise Refused("needs snakemake on its node, which its container hides; write it as a plain shell: rule, or"
                          " give --param snakemake.software=conda, or =none")
        values = described(job, attempts)
        script = self.script_of(job, attempts)
        text = script.text if script else commands[0] if job.is_shell and attempts else ""
        helpers = [script.path] if script and (script.path.startswith("../") or script.path in FETCHED) else []
        own_python = OWN_PYTHON if software and not job.is_shell else ""
        usage = self.usage(job.rule, not values["attempts"])
        call = values["attempts"] and (self.script_call(job, values, script) if script else self.code_call(job, values))
        if call:
            text = text or usage.text
            command = bash.python_command(f"{own_python}use_shell(*{api.shell_settings()!r})\n{call}")
            return Command(command, text, set(VARIABLE.findall(text)), helpers)
        call = f"{own_python}run_rule({values!r}, {script and (script.path, script.files)!r}"
        return self.by_loading(call, usage, text, helpers)

    def script_call(self, job: Any, values: dict[str, Any], script: Script) -> str | None:
        whole = job.rule.run_func.__globals__["config"]
        config = expression(narrow(whole, reach_of(script, job.is_wrapper), dict(job.wildcards.items())))
        return config and f"run_script({values!r}, {script.path!r}, {script.files!r}, {config})"

    def code_call(self, job: Any, values: dict[str, Any]) -> str | None:
        name = job.rule.name
        try:
            if name not in self.portables and (job.is_run or job.is_shell):
                self.portables[name] = Portable(job.rule, self.loading)
            portable = self.portables.get(name)
            source = portable.source(dict(job.wildcards.items()), values["attempts"][0]) if portable else None
        except NotPortable:
            self.portables[name] = source = None
        search_path = expression(self.loading.search_path())
        return source and f"run_code({values!r}, {search_path}, {self.loading.libraries!r}, {source!r})"

    def handler(self, name: str) -> Command:
        usage = Usage(self.workflow, {"handler": getattr(self.workflow, "_" + name)})
        return self.by_loading(f"run_handler({name!r}", usage, "", [])

    def by_loading(self, call: str, usage: Usage, text: str, helpers: list[str]) -> Command:
        text = text or usage.text
        command = bash.python_command(f"{call}, {self.options!r}, {usage.values!r})")
        variables = self.loading_variables | set(VARIABLE.findall(text))
        return Command(command, text, variables, self.for_loading + helpers, True)

    def usage(self, rule: Any, with_settings: bool) -> Usage:
        if (rule.name, with_settings) not in self.usages:
            functions = {"rule.run_func": rule.run_func}
            if with_settings:
                functions.update((f"rule.params[{index}]", param) for index, param in enumerate(rule.params))
                for name, (attribute, value) in api.declared_resources(rule).items():
                    functions[f"rule.resources[{name!r}]{attribute}"] = value
            self.usages[rule.name, with_settings] = Usage(self.workflow, functions)
        return self.usages[rule.name, with_settings]

    def script_of(self, job: Any, attempts: list[Attempt]) -> Script | None:
        """None if the job has no script or wrapper, if its name is not known yet, or if another job makes it."""
        if job.is_wrapper:
            return self.sources.wrapper(job.rule)[1]
        if not job.is_script or not attempts and "{params" in api.location(job.rule.script):
            return None
        script = self.sources.script(job, attempts[0].params if attempts else None)
        if not script.files and self.evaluator.is_made(script.path):
            return None
        if not script.files and not os.path.isfile(script.path):
            raise Refused(f"has the script {script.path}, which does not exist")
        return script
