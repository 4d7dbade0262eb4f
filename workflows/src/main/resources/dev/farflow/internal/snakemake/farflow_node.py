"""Runs one job through snakemake's library. It travels in the job's script; the listing imports it too."""
import base64
import contextlib
import hashlib
import linecache
import os
import pathlib
import pickle
import sys
import tempfile
import zlib
from importlib import import_module
from io import BytesIO
from types import SimpleNamespace

import farflow_version as api

START = os.getcwd()
HERE = os.environ.pop("FARFLOW_FOLDER", START)  # they differ under shadow:
ATTEMPT = int(os.environ.pop("FARFLOW_ATTEMPT", 1))


def dump(value, tmp="\1"):
    """A pickle that depends neither on where the folder and tmp lie, nor on which of its parts are one object."""
    class Pickler(pickle.Pickler):
        def persistent_id(self, item):
            if isinstance(item, (str, pathlib.Path)):
                text = "".join(os.fspath(item)).replace(HERE, "\0").replace(tmp, "\1")
                if type(item) is not str or text != item:
                    return (b"s" if isinstance(item, str) else b"p") + os.fsencode(text)

    buffer = BytesIO()
    pickler = Pickler(buffer, 4)
    pickler.fast = True
    pickler.dump(value)
    return buffer.getvalue()


def unpack(packed):
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, item):
            text = os.fsdecode(item[1:]).replace("\0", HERE).replace("\1", tempfile.gettempdir())
            return text if item[:1] == b"s" else pathlib.Path(text)

    return Unpickler(BytesIO(zlib.decompress(base64.b64decode(packed)))).load()


def digests(data):
    """Of the bytes, and of the bytes in any order."""
    return [hashlib.sha256(part).hexdigest()[:16] for part in (data, repr(list(map(data.count, range(256)))).encode())]


def restore_order(scope, values):
    """A node's file system lists a folder in another order than the one in which the job's files were listed."""
    for place, (exact, unordered), packed in values:
        try:
            found = digests(dump(eval(place, scope)))
        except Exception:
            continue  # this load has no such value
        if found[0] != exact and found[1] == unordered:
            if not packed:
                sys.exit(f"{place} has another order on this node, and is too large to send; sort it in the Snakefile")
            exec(f"{place} = __value", scope, {"__value": unpack(packed)})


def renews_params(job):
    """Snakemake works out params again for a retry only where it starts a new process."""
    return job.is_run or job.is_shadow


def named(kind, items, names):
    values = kind(toclone=items)
    for name, (start, end) in names.items():
        values._set_name(name, start, end=end)
    return values


def arguments_of(job, rule):
    """What snakemake passes to a rule's function, by name."""
    lists = api.lists
    files, wildcards = named(lists.InputFiles, *job["input"]), named(lists.Wildcards, *job["wildcards"])
    if job["attempts"]:
        params, resources = eval(job["attempts"][:ATTEMPT][-1])
        params = named(lists.Params, *params)
        resources = api.Resources(fromdict={"tmpdir": tempfile.gettempdir(), **resources})
    else:
        real = api.find("Job", ".jobs")(rule, SimpleNamespace(workflow=rule.workflow), dict(wildcards.items()))
        real.input = named(lists.InputFiles, [api.io.IOFile(file, rule) for file in files], job["input"][1])
        real.attempt = ATTEMPT if renews_params(real) else 1
        params = real.params
        real.attempt = ATTEMPT
        resources = real.resources
    os.makedirs(resources.tmpdir, exist_ok=True)
    return dict(
        input=files, output=named(lists.OutputFiles, *job["output"]), log=named(lists.Log, *job["log"]), params=params,
        wildcards=wildcards, threads=resources._cores, resources=resources, rule=job["rule"], rulename=job["rule"],
        jobid=0, is_shell=job["is_shell"], singularity_args="", cleanup_scripts=True, runtime_paths=[],
    )


def perform(function, job, rule=None, **more):
    arguments = {**arguments_of(job, rule), **more}
    os.chdir(START)
    with tempfile.TemporaryDirectory() as cache:
        arguments.update(sourcecache_path=pathlib.Path(cache), runtime_sourcecache_path=cache)
        if job["benchmark"]:
            measure(function, arguments, *job["benchmark"])
        else:
            api.call(function, **arguments)


def measure(function, arguments, path, repeats, in_this_process):
    benchmark = import_module("snakemake.benchmark")
    records = []
    for iteration in range(repeats):
        watch = benchmark.benchmarked() if in_this_process else contextlib.nullcontext(benchmark.BenchmarkRecord())
        with watch as record:
            api.call(function, **arguments, bench_record=record, bench_iteration=iteration)
        records.append(record)
    api.call(benchmark.write_benchmark_records, records=records, path=os.path.join(HERE, path))


def use_shell(program, prefix, suffix):
    api.shell.executable(program)
    api.shell._process_prefix, api.shell._process_suffix = prefix, suffix


def run_script(job, path, files, config, rule=None):
    """`files` has the text of the script and its neighbours, if the folder lacks them."""
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            pathlib.Path(folder, name).write_text(text, "utf-8")
        perform(api.find("script", ".script"), job, rule, path=path, basedir=folder if files else HERE, config=config)


def run_code(job, search_path, imports, source):
    """Runs a rule's function from its source, which also defines all that it uses of the Snakefile."""
    sys.path[:0] = search_path
    for module in imports:
        with contextlib.suppress(ImportError):  # only the rest of the Snakefile may need it
            import_module(module)
    name = f"<rule {job['rule']}>"
    linecache.cache[name] = (len(source), None, source.splitlines(True), name)
    scope = vars(api.workflow)
    scope.update(__unpack=unpack, __import=import_module)
    exec(compile(source, name, "exec"), scope)
    perform(scope["__run"], job)


def load(options, action):
    """Has snakemake load the Snakefile, and then do this in place of building a DAG."""
    def execute(loaded, *_, **__):
        api.stop_caching(loaded)
        action(loaded)
        return True

    api.workflow.Workflow.execute = execute
    api.decide_checkpoints(lambda outputs: True)
    api.redirect_storage(lambda provider, settings: None)
    os.chdir(HERE)
    api.start(options)


def run_rule(job, script, options, values):
    def action(loaded):
        rule = loaded.get_rule(job["rule"])
        restore_order({"rule": rule}, values)
        if script:
            run_script(job, *script, rule.run_func.__globals__["config"], rule)
        else:
            perform(rule.run_func, job, rule, basedir=rule.basedir, version=getattr(rule, "version", None))

    load(options, action)


def run_handler(name, options, values):
    def action(loaded):
        handler = getattr(loaded, "_" + name)
        restore_order({"handler": handler}, values)
        with tempfile.NamedTemporaryFile(suffix=".snakemake.log") as log:
            handler(log.name)

    load(options, action)
