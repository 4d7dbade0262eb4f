"""The parts of a job's Bash script: what snakemake does before and after the command."""
from __future__ import annotations

import os
import re
import shlex
from typing import Any, Iterable, Iterator

import farflow_node as node
import farflow_version as api
from farflow_code import pack
from farflow_reply import SCRATCH
from farflow_storage import stored_inputs
from snakemake.io import get_flag_value, is_flagged

ATTEMPT = "${__farflow_attempt:-1}"
# Linux allows an argument 128 KiB, and a character may take four bytes.
MAX_ARGUMENT_CHARACTERS = 30_000
THREAD_VARIABLES = [
    *(f"{name}_NUM_THREADS" for name in ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR")), "VECLIB_MAXIMUM_THREADS",
]
FIND_PYTHON = """\
__farflow_launcher=$(command -v snakemake) || { echo "the job needs snakemake, which this node lacks" >&2; exit 127; }
read -ra __farflow_python < <(sed -n '1s/^#!\\(.*python\\)/\\1/p' "$__farflow_launcher") &&
  [ -x "$__farflow_python" ] ||
  { echo "the first line of $__farflow_launcher names no Python that this node has" >&2; exit 127; }
"""
# The rest of a loop over the files to keep. A link into the shadow would dangle, so it is made relative.
LEAVE_SHADOW = """\
  [[ $(readlink -- "$__farflow_file") != "$PWD"/* ]] ||
    ln -sfn -- "$(realpath -ms --relative-to="$(dirname -- "$__farflow_file")" -- \\
      "$(readlink -- "$__farflow_file")")" "$__farflow_file"
  [[ ! -e $__farflow_file && ! -L $__farflow_file || $__farflow_file -ef $FARFLOW_FOLDER/$__farflow_file ]] ||
    mv -T -- "$__farflow_file" "$FARFLOW_FOLDER/$__farflow_file"
done
cd -- "$FARFLOW_FOLDER\""""


def source_of(module: Any) -> str:
    with open(module.__file__) as file:
        return file.read()


# This is part of jobs' scripts, so any edit to the two modules, even to a comment, makes those jobs run again. The
# first entry of the search path goes, or the folder's files could hide the libraries.
NODE_SOURCE = f"""\
import sys
sys.path[:] = [path for path in sys.path if path]
import base64, types, zlib
api = sys.modules["farflow_version"] = types.ModuleType("farflow_version")
exec(zlib.decompress(base64.b64decode({pack(source_of(api).encode())!r})), vars(api))
exec(zlib.decompress(base64.b64decode({pack(source_of(node).encode())!r})))
"""


def word(text: str) -> str:
    """Quotes the text for Bash, replacing the listing's temporary folder with the node's."""
    return '"$__farflow_tmp"'.join(shlex.quote(part) if part else "" for part in text.split(SCRATCH)) or "''"


def words(paths: Iterable[str]) -> str:
    return " ".join(word(str(path)) for path in paths)


def script(lines: Iterable[str]) -> str:
    text = "\n".join(lines) + "\n"
    return ("__farflow_tmp=${TMPDIR:-/tmp}\n" if "$__farflow_tmp" in text else "") + text


def environment(before: dict[str, str]) -> Iterator[str]:
    """Bash that repeats the changes which loading the Snakefile made to the environment."""
    for name in sorted(before.keys() | os.environ.keys()):
        old, value = before.get(name), os.environ.get(name)
        if value == old or not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
            continue
        if value is None:
            yield f"unset {name}"
        elif old and name.endswith("PATH") and (at := f":{value}:".find(f":{old}:")) >= 0:
            # An extended search path extends the node's value, not this machine's.
            yield f'export {name}={word(value[:at])}"${{{name}-}}"{word(value[at + len(old):])}'
        else:
            yield f"export {name}={word(value)}"


def shell_command(command: str, resources: dict[str, Any]) -> str:
    program, prefix, suffix = api.shell_settings(resources.get("shell_exec"))
    text = " ".join((prefix, command, suffix)).strip()
    tmpdir = word(str(resources["tmpdir"]))
    variables = [f"{name}={resources['_cores']}" for name in THREAD_VARIABLES]
    variables += [f"{name}={tmpdir}" for name in ("TMPDIR", "TMP", "TEMPDIR", "TEMP")]
    return "\n".join([
        *([] if resources["tmpdir"] == SCRATCH else [f"mkdir -p -- {tmpdir}"]),
        "export " + " ".join(variables),
        f'"$(command -v {shlex.quote(program)} || echo {shlex.quote(program)})" -c {word(text)}'
        if len(text) <= MAX_ARGUMENT_CHARACTERS else f"{shlex.quote(program)} <(printf '%s\\n' {word(text)})",
    ])


def by_attempt(commands: list[str]) -> str:
    if len(commands) == 1:
        return commands[0]
    patterns = [*map(str, range(1, len(commands))), "*"]
    branches = (f"{pattern})\n{command}\n;;" for pattern, command in zip(patterns, commands))
    return "\n".join([f"case {ATTEMPT} in", *branches, "esac"])


def python_command(call: str) -> str:
    return f'{FIND_PYTHON}printf %s {shlex.quote(NODE_SOURCE + call)} | FARFLOW_ATTEMPT={ATTEMPT} ' \
           '"${__farflow_python[@]}" -B -'


def around(job: Any, command: str, own_logs: list[str], undeclared: list[str]) -> Iterator[str]:
    """Wraps the command in the job's logs, touch() flags and checks.

    `own_logs` are outputs of the task, so they must exist. `undeclared` are outputs of the rule, but not of the task.
    """
    for index, path in enumerate(stored_inputs(job).values()):
        # SnakemakeLister sets the array, which says where the node has put each URI.
        yield "mkdir -p -- " + word(os.path.dirname(path))
        yield f'ln -sT -- "$PWD/${{__farflow_staged[{index}]}}" {word(path)}'
    logs = [str(log) for log in job.log]
    folders = sorted({os.path.dirname(path) for path in [*logs, *undeclared, job.benchmark or ""]} - {""})
    if folders:
        yield "mkdir -p -- " + words(folders)
    if logs:
        yield "rm -f -- " + words(logs)
        # A failed task's files are not kept, and the cause is usually in its log.
        yield "trap " + shlex.quote(f"tail -n 50 -- {shlex.join(logs)} >&2") + " ERR"
    if job.is_shadow:
        yield from in_shadow(job, command)
    else:
        yield command
    directories = [str(file) for file in job.output if is_flagged(file, "directory")]
    touched = [str(file) for file in job.output if is_flagged(file, "touch")]
    if set(touched) & set(directories):
        yield "mkdir -p -- " + words(path for path in touched if path in directories)
    if own_logs or touched:
        yield "touch -- " + words([*own_logs, *touched])
    yield from checks(job)
    for path in undeclared:
        yield f"[ -e {word(path)} ] || {{ echo {shlex.quote(f'the job did not make {path}')} >&2; exit 1; }}"
    for path in directories:
        stamp = word(os.path.join(path, ".snakemake_timestamp"))
        # A link may lead to an input, which must not be changed.
        yield f"[[ ! -d {word(path)} || -L {word(os.path.normpath(path))} ]] || touch -- {stamp}"


def in_shadow(job: Any, command: str) -> Iterator[str]:
    """Runs the command in a shadow directory, as shadow: does, and keeps only its outputs and logs."""
    depth = job.rule.shadow_depth
    kept = [str(file) for file in [*job.output, *job.log] if not os.path.isabs(file)]
    yield "export FARFLOW_FOLDER=$PWD"
    yield "mkdir -p .snakemake"
    yield '__farflow_shadow=$(mktemp -d "$PWD/.snakemake/shadow.XXXXXX")'
    yield """trap 'rm -rf "$__farflow_shadow"' EXIT"""
    yield 'cd "$__farflow_shadow"'
    entries = 'find "$FARFLOW_FOLDER" -mindepth 1 -maxdepth 1 ! -name .snakemake -exec'
    if depth == "shallow":
        yield entries + " ln -s -t . {} +"
    elif depth == "full":
        yield entries + " cp -Rs -t . {} +"
    else:
        inputs = sorted({os.path.normpath(file) for file in job.input if not os.path.isabs(file)})
        yield "mkdir -p -- " + words(sorted({".", *(os.path.dirname(path) or "." for path in [*inputs, *kept])}))
        for path in inputs:
            yield f'{"ln -s" if depth == "minimal" else "cp -RL"} -- "$FARFLOW_FOLDER"/{word(path)} {word(path)}'
    yield command
    yield f"for __farflow_file in {words(kept)}; do"
    yield LEAVE_SHADOW


def checks(job: Any) -> Iterator[str]:
    """The commands that fail the job if an output is not as ensure() says."""
    def check(test: str, complaint: str) -> str:
        return f"{test} || {{ echo {shlex.quote(complaint)} >&2; exit 1; }}"

    for file in job.output:
        ensured, path = get_flag_value(file, "ensure") or {}, word(str(file))
        if ensured.get("non_empty"):
            yield check(f"[ -s {path} ]", f"ensure(): {file} is empty")
        algorithm, checksum = api.ensured_checksum(ensured)
        if checksum is not None:
            checksum = checksum(job.wildcards) if callable(checksum) else checksum
            test = f'[ "$({algorithm}sum < {path})" = {shlex.quote(f"{checksum}  -")} ]'
            yield check(test, f"ensure(): the {algorithm} checksum of {file} is not {checksum}")
