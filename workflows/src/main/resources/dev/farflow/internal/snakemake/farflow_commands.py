"""Chooses how a node runs a job: as plain Bash, through snakemake's library, or by loading the Snakefile again."""
from __future__ import annotations

import inspect
import os
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

import farflow_bash as bash
import farflow_node as node
import snakemake
from farflow_code import SOURCE_CACHE, VARIABLE, Usage, expression
from farflow_reply import SCRATCH, refuse
from farflow_settings import Attempt, Evaluator, Settings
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


def without_repeats(attempts: list[T]) -> list[T]:
    """Drops equal attempts from the end, since the last entry is used for all later attempts."""
    while len(attempts) > 1 and attempts[-1] == attempts[-2]:
        attempts = attempts[:-1]
    return attempts


@lru_cache(maxsize=None)
def read(path: str) -> str:
    with open(path, errors="replace") as file:
        return file.read()


def source_of(attempt: Attempt) -> str | None:
    resources = {name: value for name, value in attempt.resources.items() if (name, value) != ("tmpdir", SCRATCH)}
    return expression(((list(attempt.params), dict(attempt.params._get_names())), resources))


class Commands:
    def __init__(self, workflow: Any, options: list[str], loaded: list[str], evaluator: Evaluator) -> None:
        """`loaded` lists the workflow's files that were read while the Snakefile was loaded."""
        self.workflow = workflow
        self.options = options
        self.evaluator = evaluator
        self.for_loading = [*(path for path in loaded if path.startswith("../")), *FETCHED]
        code = (read(path) for path in loaded if path.endswith((".py", ".smk", "nakefile")))
        self.loading_variables = {
            match[1] for text in code for match in VARIABLE.finditer(text) if not match[0].startswith("$")
        }
        self.usages: dict[tuple[str, bool], Usage] = {}

    def settings(self, job: Any) -> Settings:
        functions = (getattr(param, "callable", None) or param for param in job.rule.params)
        taken = (inspect.signature(function).parameters for function in functions if inspect.isfunction(function))
        # A script may be in any language, and its name may hold params, so assume that it reads the resources.
        reads_resources = (
            not job.is_shell and not job.is_norun or "resources" in (job.rule.shellcmd or "")
            or any("resources" in names for names in taken)
        )
        return self.evaluator.settings(job, reads_resources)

    def of(self, job: Any, attempts: list[Attempt], software: dict[str, Any]) -> Command:
        if job.is_norun:
            return Command("true", "", set(), [])
        commands = [attempt.command or "" for attempt in attempts]
        if job.is_shell and attempts and not job.benchmark and SOURCE_CACHE not in commands[0]:
            each = [bash.shell_command(text, attempt.resources) for text, attempt in zip(commands, attempts)]
            return Command(bash.by_attempt(without_repeats(each)), commands[0], set(), [])
        if "container" in software:
            refuse("needs snakemake on its node, which its container hides; write it as a plain shell: rule, or give"
                   " --param snakemake.software=conda, or =none", job.rule)
        sources = without_repeats([source_of(attempt) for attempt in attempts])
        values: dict[str, Any] = {"rule": job.rule.name, "attempts": sources if all(sources) else []}
        for name in ("input", "output", "wildcards", "log"):
            items = getattr(job, name)
            values[name] = (["".join(item) for item in items], dict(items._get_names()))
        path = self.script_of(job, attempts)
        text = read(path) if path else commands[0] if job.is_shell and attempts else ""
        helpers = [path] if path and (path.startswith("../") or path in FETCHED) else []
        own_python = OWN_PYTHON if software and job.is_script else ""
        config = path and expression((job.rule.module_globals or self.workflow.globals)["config"])
        if config and values["attempts"] and not job.benchmark:
            shell = (bash.shell_program(), node.shell._process_prefix, node.shell._process_suffix)
            call = f"run_script({values!r}, {path!r}, {config}, *{shell!r})"
            return Command(bash.python_command(own_python + call), text, set(VARIABLE.findall(text)), helpers)
        values["benchmark"] = (job.benchmark and "".join(job.benchmark), job.benchmark_repeats or 1)
        call = f"{own_python}run_rule({values!r}"
        return self.loading(call, self.usage(job.rule, not values["attempts"]), text, helpers)

    def handler(self, name: str) -> Command:
        usage = Usage(self.workflow, {"handler": getattr(self.workflow, "_" + name)})
        return self.loading(f"run_handler({name!r}", usage, "", [])

    def loading(self, call: str, usage: Usage, text: str, helpers: list[str]) -> Command:
        text = text or usage.text
        command = bash.python_command(f"{call}, {self.options!r}, {usage.values!r})")
        return Command(command, text, self.loading_variables | set(VARIABLE.findall(text)), self.for_loading + helpers)

    def usage(self, rule: Any, with_settings: bool) -> Usage:
        if (rule.name, with_settings) not in self.usages:
            functions = {"rule.run_func": rule.run_func}
            if with_settings:
                functions.update((f"rule.params[{index}]", param) for index, param in enumerate(rule.params))
                functions.update((f"rule.resources[{name!r}]", value) for name, value in rule.resources.items())
            self.usages[rule.name, with_settings] = Usage(self.workflow, functions)
        return self.usages[rule.name, with_settings]

    def script_of(self, job: Any, attempts: list[Attempt]) -> str | None:
        """The path of the job's script:, or None if it has none, its name is not known yet, or another job makes it."""
        rule = job.rule
        if not job.is_script or not attempts and "{params" in str(rule.script):
            return None
        params = attempts[0].params if attempts else None
        source = snakemake.utils.format(str(rule.script), wildcards=job.wildcards, params=params)
        if "://" in source or not isinstance(rule.basedir, snakemake.sourcecache.LocalSourceFile):
            refuse("has a script at a URL; save it beside the Snakefile", rule)
        path = os.path.relpath(os.path.join(str(rule.basedir.get_path_or_uri()), source))
        if self.evaluator.is_made(path):
            return None
        if not os.path.isfile(path):
            refuse(f"has the script {path}, which does not exist", rule)
        return path
