"""Runs one `run:` or `script:` job through snakemake. The listing imports this too, to load a Snakefile alike."""
import glob
import os
import pathlib
import sys
import tempfile

import snakemake
import snakemake.workflow
from snakemake import io

HERE = os.getcwd()


def respell(value, old, new):
    """A path that starts with the folder means the sandbox on a node."""
    if isinstance(value, (list, tuple)):
        return [respell(item, old, new) for item in value]
    return value.replace(old, new) if isinstance(value, str) else value


def intercept(answers, replay):
    """Records what loading asks about the folder, or answers from that record. Returns the way to stop."""
    originals = []
    asking = []

    def wrap(owner, name, pack=list, unpack=lambda found, *_: found):
        original = getattr(owner, name)

        def ask(*arguments, **options):
            question = repr((name, respell([str(word) for word in arguments], HERE, "\0"), options))
            caller = sys._getframe(1).f_code.co_filename
            if asking or not os.path.abspath(caller).startswith(HERE + os.sep) or caller.startswith("<"):
                return original(*arguments, **options)
            asking.append(question)
            try:
                if not replay or question not in answers:
                    answers[question] = respell(pack(original(*arguments, **options)), HERE, "\0")
                return unpack(respell(answers[question], "\0", HERE), *arguments)
            finally:
                asking.pop()

        originals.append((owner, name, original))
        setattr(owner, name, ask)

    def wildcards(found, pattern, *_):
        return type(io.glob_wildcards(pattern, files=[]))(*found)

    wrap(snakemake.workflow, "glob_wildcards", unpack=wildcards)
    wrap(glob, "glob")
    wrap(glob, "iglob", unpack=lambda found, *_: iter(found))
    wrap(os, "listdir")
    for name in ("exists", "isfile", "isdir"):
        wrap(os.path, name, pack=bool)
    for name in ("glob", "rglob", "iterdir"):
        wrap(pathlib.Path, name, lambda paths: list(map(str, paths)), lambda found, *_: map(pathlib.Path, found))

    def stop():
        asking.append("ever")  # the Snakefile may have imported the wrappers by name
        for owner, name, original in originals:
            setattr(owner, name, original)
        return answers

    return stop


def named(kind, items, names):
    values = kind(toclone=items)
    for name, (start, end) in names.items():
        values._set_name(name, start, end=end)
    return values


def arguments_of(job):
    return (
        named(io.InputFiles, *job["input"]),
        named(io.OutputFiles, *job["output"]),
        named(io.Params, *job["params"]),
        named(io.Wildcards, *job["wildcards"]),
        job["threads"],
        io.Resources(fromdict={**job["resources"], "tmpdir": tempfile.gettempdir()}),
        named(io.Log, *job["log"]),
    )


def run_script(job, path, config):
    from snakemake.script import script

    with tempfile.TemporaryDirectory() as cache:
        no_environment = (None, None, None, "", None)
        script(path, HERE, *arguments_of(job), config, job["rule"], *no_environment, None, 0, None, True, None, cache)


def run_block(job, snakefile, config, cores, answers):
    from snakemake.executors import run_wrapper

    stop = intercept(answers, replay=True)

    def execute(workflow, **_):
        stop()
        rule = workflow.get_rule(job["rule"])
        no_benchmark, no_environment = (None, 1), (None, None, "", None, False)
        run_wrapper(
            rule, *arguments_of(job), *no_benchmark, *no_environment, workflow.linemaps,
            False, True, None, 0, None, None, rule.basedir, workflow.sourcecache.runtime_cache_path,
        )
        return True

    snakemake.workflow.Workflow.execute = execute
    sys.exit(0 if snakemake.snakemake(snakefile, config=config, cores=cores) else 1)
