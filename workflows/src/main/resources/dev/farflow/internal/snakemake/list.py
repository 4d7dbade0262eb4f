"""Has snakemake build its DAG, and writes the jobs as JSON. Arguments: cores, then NAME=VALUE..., --, targets."""
import json
import os
import re
import shlex
import sys
import tempfile
from types import SimpleNamespace

import farflow_node as node
import snakemake
from snakemake.common import TBDString
from snakemake.dag import DAG
from snakemake.io import get_flag_value, is_flagged
from snakemake.persistence import Persistence
from snakemake.shell import shell
from snakemake.workflow import Workflow

REPLY = os.environ.pop("FARFLOW_REPLY")
SNAKEFILE = os.environ.pop("FARFLOW_FILE")
THREAD_VARIABLES = [f"{name}_NUM_THREADS" for name in ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR")]
THREAD_VARIABLES.append("VECLIB_MAXIMUM_THREADS")
MAX_SCRIPT_BYTES = 500_000_000


def reply(content):
    with open(REPLY, "w") as file:
        json.dump(content, file)
    os._exit(0)  # snakemake would catch an exception, and report it as its own


def line_of(rule):
    source = str(rule.snakefile)
    if os.path.abspath(source) != os.path.abspath(SNAKEFILE):
        return 0
    return rule.workflow.linemaps.get(source, {}).get(rule.lineno, 0)


def refuse(text, rule=None):
    reply({"refusal": f"rule {rule.name} {text}", "line": line_of(rule)} if rule else {"refusal": text})


def check_workflow(workflow):
    for sub in workflow.subworkflows:
        refuse(f"subworkflow {sub.name} cannot be carried over; use `module`, or run it first")


def check_job(job):
    rule = job.rule
    files = [*job.input, *job.output]
    unknowable = "so the jobs are not known beforehand; run up to it first, and list its files in a second Snakefile"
    if job.is_checkpoint:
        refuse(f"is a checkpoint, {unknowable}", rule)
    if rule.dynamic_output:
        refuse(f"has dynamic() outputs, {unknowable}", rule)
    for directive in ("wrapper", "notebook", "cwl", "template_engine"):
        if getattr(rule, directive):
            refuse(f"uses {directive}:, which cannot be carried over; write it with shell:, script: or run:", rule)
    for flag in ("pipe", "service"):
        if any(is_flagged(file, flag) for file in files):
            refuse(f"has a {flag}() file, but jobs may run far apart; use temp(), or join the rules", rule)
    if any(file.is_remote for file in files):
        refuse("has a remote() file; fetch or upload it in a rule of its own", rule)
    if any(os.path.isabs(file) for file in job.output):
        refuse("has an absolute output; make it relative to the Snakefile's folder", rule)


def plain(value, rule):
    """The value in types whose repr is Python source, and the same on every listing."""
    if value is None or type(value) in (bool, int) or type(value) is float and value - value == 0:
        return value
    if isinstance(value, (str, os.PathLike)):
        return "".join(os.fspath(value))
    if isinstance(value, dict):
        return {plain(key, rule): plain(item, rule) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return (tuple if isinstance(value, tuple) else list)(plain(item, rule) for item in value)
    refuse(f"is given a {type(value).__name__}; a node takes only text, numbers, lists and dicts", rule)


class Listing:
    def __init__(self, cores, config):
        self.cores = cores
        self.config = config
        self.environment = dict(os.environ)
        self.opened = set()
        self.answers = {}
        self.loaded = []
        self.warnings = {}
        with open(node.__file__) as file:
            self.node_source = file.read()

    def audit(self, event, arguments):
        if event == "open" and isinstance(arguments[0], (str, os.PathLike)):
            path = os.fspath(arguments[0])
            if not os.path.isabs(path) or path.startswith(node.HERE + os.sep):
                self.opened.add(os.path.relpath(os.path.abspath(path), node.HERE))

    def finish_loading(self, workflow, answers):
        check_workflow(workflow)
        self.answers = answers
        modules = (getattr(module, "__file__", None) or "" for module in list(sys.modules.values()))
        imported = {os.path.relpath(path) for path in modules if path.startswith(node.HERE + os.sep)}
        own = os.path.relpath(sys.prefix) + os.sep  # a virtual environment inside the folder
        self.loaded = sorted(
            path for path in self.opened | imported | {SNAKEFILE}
            if os.path.isfile(path) and not path.endswith(".pyc") and not path.startswith(own)
        )
        for hook in ("onstart", "onsuccess", "onerror"):
            if getattr(workflow, "_" + hook).__name__ != "<lambda>":
                self.note("handlers are not run", hook)
        for name in sorted(workflow.envvars):
            self.note("envvars are not sent, so set them on each node", name)

    def note(self, text, subject):
        self.warnings.setdefault(text, {})[subject] = None

    def of(self, dag):
        everything = sorted(dag.jobs, key=lambda job: (job.rule.name, [str(value) for value in job.wildcards]))
        for job in everything:
            check_job(job)
        jobs = [job for job in everything if job.output or job.log or not job.is_norun]
        if not jobs:
            refuse("the targets need no job; name a rule or a file that a rule makes")
        self.paths = {
            os.path.normpath(file): os.path.normpath(file) + ("/" if is_flagged(file, "directory") else "")
            for job in jobs for file in job.output
        }
        self.writers = {}
        for job in jobs:
            for file in job.log:
                self.writers.setdefault(os.path.normpath(file), []).append(job)
        listed, size = [], 0
        for job in jobs:
            listed.append(self.entry(job))
            size += len(listed[-1]["script"])
            if size > MAX_SCRIPT_BYTES:
                refuse("the jobs' commands pass 500 MB; turn the commonest run: rule into a shell: or script: rule")
        for path in sorted(self.opened & self.paths.keys()):
            refuse(f"building the DAG reads {path}, which a job makes; read it in the job's command")
        warnings = [f"{text}: {', '.join(subjects)}" for text, subjects in self.warnings.items()]
        satisfied = [
            entry["id"] for job, entry in zip(jobs, listed)
            if job.output and not job.input and all(map(os.path.exists, job.output))
        ]
        results = self.results(dag, jobs, listed)
        return {"jobs": listed, "results": results, "satisfied": satisfied, "directories": [], "warnings": warnings}

    def results(self, dag, jobs, listed):
        made = {path for entry in listed for path in entry["outputs"]}
        ids = {job: entry["id"] for job, entry in zip(jobs, listed)}
        results = set()
        for job in dag.targetjobs:
            results.update([ids[job]] if job in ids else [])
            # A rule such as `all` stands for its inputs, even if it prints or touches something.
            if all(is_flagged(file, "touch") for file in job.output):
                results.update(made.intersection(map(self.path, job.input)))
        return sorted(results)

    def path(self, file):
        return self.paths.get(os.path.normpath(file), os.path.normpath(file))

    def entry(self, job):
        self.note_unused(job)
        values = [str(value).replace("\\", "\\\\").replace(",", "\\,").replace("]", "\\]") for value in job.wildcards]
        logs = [os.path.normpath(file) for file in job.log]
        own_logs = [log for log in logs if len(self.writers[log]) == 1 and not log.startswith(("/", "../"))]
        if own_logs != logs:
            self.note("a log that jobs share, or that lies outside the folder, is not kept", job.rule.name)
        command, helpers = self.command(job)
        inputs = list(dict.fromkeys(map(self.path, job.input)))
        return {
            "id": job.rule.name + (f"[{','.join(values)}]" if values else ""),
            "kind": job.rule.name,
            "script": self.script(job, command, logs, own_logs),
            "inputs": inputs,
            "helpers": [path for path in helpers if path not in inputs],
            "outputs": list(dict.fromkeys([*map(self.path, job.output), *own_logs])),
            "after": [],
            "settings": self.settings(job),
            "line": line_of(job.rule),
        }

    def note_unused(self, job):
        rule = job.rule
        if rule.conda_env or rule.container_img or rule.env_modules:
            self.note("conda, container and envmodules are not applied, so the nodes need the programs of", rule.name)
        if job.benchmark:
            if any(job.benchmark in files for files in job.dag.depending[job].values()):
                refuse("has a benchmark file that another rule needs; Farflow writes none", rule)
            self.note("benchmark files are not written", rule.name)
        if rule.workflow.is_local(rule) and not rule.norun:
            self.note("localrules may run at any site", rule.name)
        if rule.group or rule.priority or rule.workflow.get_cache_mode(rule):
            self.note("group, priority and cache are not applied", rule.name)
        if isinstance(rule.resources["_cores"], int) and rule.resources["_cores"] > self.cores:
            self.note(f"threads are cut to {self.cores}, which --param snakemake.cores=N changes", rule.name)
        for name, value in job.resources.items():
            if name not in ("_cores", "_nodes", "tmpdir", "mem", "mem_mb", "mem_mib") or isinstance(value, TBDString):
                self.note("resources other than a fixed mem_mb are not reserved", name)

    def settings(self, job):
        settings = {"cores": str(max(job.threads, 1)), "retries": str(job.restart_times or 0)}
        if isinstance(job.resources.get("mem_mb"), int):
            settings["memory"] = f"{job.resources.mem_mb}MB"
        return settings

    def command(self, job):
        """The command, and the files that it needs besides the job's inputs."""
        rule = job.rule
        if job.is_norun:
            return "true", []
        if job.is_shell:
            text = " ".join((shell._process_prefix, job.shellcmd, shell._process_suffix)).strip()
            program = os.path.basename(shell.get_executable() or "sh")
            return f"{shlex.quote(program)} <(printf '%s\\n' {shlex.quote(text)})", []
        values = {"rule": rule.name, "threads": job.threads}
        values["resources"] = plain({key: value for key, value in job.resources.items() if key != "tmpdir"}, rule)
        for name in ("input", "output", "params", "wildcards", "log"):
            items = getattr(job, name)
            values[name] = (plain(list(items), rule), dict(items._get_names()))
        if job.is_script:
            source = snakemake.utils.format(str(rule.script), wildcards=job.wildcards, params=job.params)
            if "://" in source or not isinstance(rule.basedir, snakemake.sourcecache.LocalSourceFile):
                refuse("has a script at a URL; save it beside the Snakefile", rule)
            path = os.path.relpath(os.path.join(rule.basedir.get_path_or_uri(), source))
            config = plain((rule.module_globals or rule.workflow.globals)["config"], rule)
            call, helpers = f"run_script({values!r}, {path!r}, {config!r})", [path]
        else:
            call = f"run_block({values!r}, {SNAKEFILE!r}, {self.config!r}, {self.cores}, {self.answers!r})"
            helpers = self.loaded
        python = 'launcher=$(command -v snakemake) || { echo "this node has no snakemake" >&2; exit 127; }\n'
        python += 'read -ra python < <(sed -n "1s/^#!//p" "$launcher")\n'
        return python + f'printf %s {shlex.quote(self.node_source + call)} | "${{python[@]}}" -B -', helpers

    def script(self, job, command, logs, own_logs):
        if str(TBDString()) in command:
            refuse("has params that depend on a file not yet made; work them out in the command", job.rule)
        if str(job.rule.workflow.sourcecache.runtime_cache_path) in command:
            refuse("uses workflow.source_path(); name the file by its path from the Snakefile's folder", job.rule)
        variables = {name: value for name, value in os.environ.items() if self.environment.get(name) != value}
        variables.update(dict.fromkeys(THREAD_VARIABLES, job.threads))
        lines = ["export " + " ".join(self.assignment(name, str(value)) for name, value in variables.items())]
        if logs:
            lines.append("mkdir -p -- " + shlex.join(os.path.dirname(log) or "." for log in logs))
            # A failed task's files are not kept, and the cause is usually in its log.
            lines.append("trap " + shlex.quote(f"tail -n 50 -- {shlex.join(logs)} >&2") + " ERR")
        # Here the temporary folder is the listing's own. It stands inside the command's single quotes.
        lines.append(command.replace(tempfile.gettempdir(), """'"${TMPDIR:-/tmp}"'"""))
        touched = [*own_logs, *(str(file) for file in job.output if is_flagged(file, "touch"))]
        if touched:
            lines.append("touch -- " + shlex.join(touched))
        return "\n".join([*lines, *checks_of(job)]) + "\n"

    def assignment(self, name, value):
        """What is added to a search path is added to the node's own."""
        ours = self.environment.get(name) if re.fullmatch(r"\w*PATH", name) else None
        at = f":{value}:".find(f":{ours}:") if ours else -1
        if at < 0:
            return shlex.quote(f"{name}={value}")
        return f'{name}={shlex.quote(value[:at])}"${{{name}-}}"{shlex.quote(value[at + len(ours):])}'


def checks_of(job):
    """The commands that fail the job if an output is not as ensure() says."""
    def check(test, complaint):
        return f"{test} || {{ echo {shlex.quote(complaint)} >&2; exit 1; }}"

    for file in job.output:
        ensured, path = get_flag_value(file, "ensure") or {}, shlex.quote(str(file))
        if ensured.get("non_empty"):
            yield check(f"[ -s {path} ]", f"ensure(): {file} is empty")
        checksum = ensured.get("sha256")
        if checksum is not None:
            checksum = checksum(job.wildcards) if callable(checksum) else checksum
            test = f'[ "$(sha256sum < {path})" = {shlex.quote(f"{checksum}  -")} ]'
            yield check(test, f"ensure(): the SHA-256 of {file} is not {checksum}")


def keep_state_elsewhere():
    """Snakemake would make .snakemake in the folder, and heed what an earlier run left in it."""
    original = Persistence.__init__

    def initialise(*arguments, **options):
        os.chdir(tempfile.mkdtemp(dir=os.path.dirname(REPLY)))
        original(*arguments, **options)
        os.chdir(node.HERE)

    Persistence.__init__ = initialise


def main(cores, *words):
    if not snakemake.__version__.startswith("7."):
        refuse(f"Farflow reads Snakefiles through snakemake 7, and this is {snakemake.__version__}")
    cores = int(cores)
    config = snakemake.parse_config(SimpleNamespace(config=words[: words.index("--")]))
    listing = Listing(cores, config)
    tempfile.tempdir = os.path.dirname(REPLY)
    keep_state_elsewhere()
    sys.addaudithook(listing.audit)
    stop = node.intercept({}, replay=False)
    execute = Workflow.execute

    def loaded(workflow, **options):
        listing.finish_loading(workflow, stop())
        return execute(workflow, **options)

    def change_folder(_, folder):
        if os.path.abspath(folder) != node.HERE:
            refuse(f"workdir: {folder} cannot be carried over; put that folder into the rules' paths")

    Workflow.execute = loaded
    Workflow.workdir = change_folder
    # Printing the DAG is the first thing that snakemake does with a finished one.
    DAG.__str__ = lambda dag: reply(listing.of(dag))
    targets = list(words[words.index("--") + 1 :])
    snakemake.snakemake(SNAKEFILE, targets=targets, config=config, cores=cores, dryrun=True, forceall=True, printdag=True)
    sys.exit(1)


main(*sys.argv[1:])
