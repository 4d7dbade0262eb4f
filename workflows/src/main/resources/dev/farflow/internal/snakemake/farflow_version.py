"""All that differs between snakemake 7, 8 and 9. It travels with farflow_node."""
from __future__ import annotations

import asyncio
import inspect
import os
import re
import sys
import traceback
from importlib import import_module
from typing import Any, Callable, NoReturn


def broken(error: BaseException) -> NoReturn:
    sys.exit(f"snakemake does not start under {sys.executable} ({error!r}); install it again")


def find(name: str, *modules: str) -> Any:
    """The attribute of the first of snakemake's modules that has it."""
    for module in modules[:-1]:
        try:
            return getattr(import_module("snakemake" + module), name)
        except (ImportError, AttributeError):
            continue
    return getattr(import_module("snakemake" + modules[-1]), name)


try:
    NAME = find("__version__", "", ".common")
    VERSION = tuple(map(int, re.findall(r"\d+", NAME)[:2]))
    if not (7, 17) <= VERSION < (10,) or sys.version_info < (3, 8):
        sys.exit(f"Farflow drives snakemake 7.17 to 9 on Python 3.8 or later, and this is snakemake {NAME} on Python "
                 f"{sys.version.split()[0]}; put one of those first on the PATH")
    cli = import_module("snakemake" if VERSION < (8,) else "snakemake.cli")
    io, workflow = import_module("snakemake.io"), import_module("snakemake.workflow")
    lists = import_module(find("Namedlist", ".io", ".iocontainers").__module__)
    Resources = getattr(lists, "ResourceList", None) or lists.Resources
    TBDString = find("TBDString", ".common", ".common.tbdstring")
    shell = find("shell", ".shell")
except Exception as failure:
    broken(failure)

# A job sees the input s3://bucket/key as this folder's s3/bucket/key.
STORAGE = ".snakemake/storage/"


def call(function: Callable[..., Any], **arguments: Any) -> Any:
    """Passes the arguments that this version's function takes, and None for the others that it needs."""
    return function(**{
        name: arguments.get(name) for name, parameter in inspect.signature(function).parameters.items()
        if name in arguments or parameter.default is parameter.empty
    })


def location(source: Any) -> str:
    """The path or URL of a SourceFile, or of a plain text."""
    return str(call(source.get_path_or_uri, secret_free=True) if hasattr(source, "get_path_or_uri") else source)


def declared_resources(rule: Any) -> dict[str, tuple[str, Any]]:
    """By name, each value or function as the rule declares it, after the attribute that leads to it."""
    return {
        name: ("._value", value._value) if hasattr(value, "_value") else ("", value)
        for name, value in rule.resources.items()
    }


def limited_resources(loaded: Any) -> set[str]:
    return {name for name, _ in loaded.global_resources.items()}


def shell_settings(program: str | None = None) -> tuple[str, str, str]:
    """The shell's name, and what goes before and after each command."""
    prefix = shell._get_process_prefix(program) if hasattr(shell, "_get_process_prefix") else shell._process_prefix
    return os.path.basename(str(program or shell.get_executable() or "sh")), prefix, shell._process_suffix


def ensured_checksum(ensured: dict[str, Any]) -> tuple[str, Any]:
    """The algorithm that ensure() names, and the checksum or a function for it, which may be None."""
    return ensured.get("checksum_algorithm") or "sha256", ensured.get("checksum", ensured.get("sha256"))


def profile_file(name: str) -> str | None:
    if VERSION < (8,):
        return cli.get_profile_file(name, "config.yaml")  # type: ignore[no-any-return]
    found = cli.get_profile_dir(name)
    return str(found[1]) if found else None


def start(options: list[str], *more: str) -> None:
    """Runs snakemake's command, which does no job. The profiles have been turned into the options."""
    show = cli.print_exception

    def report(error: BaseException, *rest: Any) -> None:
        raisers = traceback.extract_tb(error.__traceback__)[-1:]
        if isinstance(error, ImportError) and raisers and raisers[0].filename.startswith(find("__path__", "")[0]):
            broken(error)
        show(error, *rest)

    setattr(cli, "print_exception", report)
    # So workflow.source_path() gives the file itself, and not a copy that only this process has.
    cache, local = find("SourceCache", ".sourcecache"), find("LocalSourceFile", ".sourcecache")
    copy = cache.get_path
    cache.get_path = lambda self, file: os.path.abspath(location(file)) if isinstance(file, local) else copy(self, file)
    os.environ.pop("SNAKEMAKE_PROFILE", None)
    sys.argv = ["snakemake", *options]
    cli.main([*options, "--dry-run", *(["--workflow-profile=none"] if VERSION >= (7, 29) else []), *more])


def build_dag(options: list[str], targets: list[str], action: Callable[[Any], NoReturn]) -> None:
    """Has snakemake build the DAG of all jobs that the targets need, done or not, and hands it to the action."""
    # Farflow itself judges which files are current or protected, and fetches the wrappers.
    dag = import_module("snakemake.dag")
    if hasattr(dag, "WrapperProcessor"):
        dag.WrapperProcessor.process_job = lambda *_: None
    if VERSION < (8,):
        dag.DAG.__str__ = action
        io.IOCache.mtime_inventory = lambda *_, **__: None
    else:
        # A dry run would form groups, which a local run does not.
        find("Rule", ".rules").group = property(lambda _: None, lambda *_: None)
        setattr(workflow, "JobScheduler", lambda loaded, *_: action(loaded.dag))
        io.IOCache.mtime_inventory = find("Job", ".jobs").check_protected_output = lambda *_, **__: asyncio.sleep(0)
    start(options, "--forceall", *(["--dag"] if VERSION < (8,) else []), "--", *targets)


def keep_state_in(folder: str) -> None:
    """Keeps snakemake from creating .snakemake in the workflow's folder, and from reading what a run left there."""
    state = find("PersistenceBase", ".persistence") if hasattr(workflow, "PersistenceBase") else workflow.Persistence
    original = state.__init__

    def initialise(*arguments: Any, **options: Any) -> None:
        here = os.getcwd()
        os.chdir(folder)
        original(*arguments, **options)
        os.chdir(here)

    state.__init__ = initialise


def stop_caching(loaded: Any) -> None:
    """Makes snakemake look at a file each time that it is asked about it."""
    loaded.iocache = io.IOCache(0)
    loaded.iocache.deactivate()


def decide_checkpoints(is_finished: Callable[[list[str]], bool]) -> None:
    """Has this function, given a checkpoint's outputs, say whether it has run. Snakemake would look in the folder."""
    def get(checkpoint: Any, **wildcards: Any) -> Any:
        outputs, _ = checkpoint.rule.expand_output(wildcards)
        if not is_finished(outputs):
            incomplete = find("IncompleteCheckpointException", ".exceptions")
            raise incomplete(checkpoint.rule, io.checkpoint_target(outputs[0]))
        return find("CheckpointJob", ".checkpoints")(checkpoint.rule, outputs)

    find("Checkpoint", ".checkpoints").get = get


def redirect_storage(note: Callable[[str, dict[str, Any]], None]) -> None:
    """Turns storage() and remote() files into paths under STORAGE, so no plugin is needed and no server is asked.

    `note` gets each provider's name with the settings that the Snakefile gives it.
    """
    def path_of(query: Any, scheme: str) -> Any:
        if not isinstance(query, (str, os.PathLike)):
            return [path_of(item, scheme) for item in query]
        text = os.fspath(query)
        if "://" in text or scheme != "fs":
            text = STORAGE + (text if "://" in text else f"{scheme}://{text}").replace("://", "/", 1)
        path = io.AnnotatedString(text)
        path.flags.update(getattr(query, "flags", {}))
        return path

    def remote(provider: Any, value: Any, *_: Any, **settings: Any) -> Any:
        name = type(provider).__module__.rpartition(".")[2].lower()
        note(name, {**provider.kwargs, "stay_on_remote": provider.stay_on_remote, **settings})
        return path_of(value, provider.default_protocol.partition(":")[0])

    tags: dict[str, str] = {}

    def register(_: Any, provider: str, tag: str | None = None, **settings: Any) -> None:
        tags[tag or provider] = provider
        note(provider, settings)

    def storage(_: Any, query: Any, provider: str | None = None, **settings: Any) -> Any:
        name = tags.get(provider or "", provider or "fs")
        note(name, settings)
        return path_of(query, name)

    exists = io._IOFile.exists
    if VERSION < (8,):
        find("AbstractRemoteProvider", ".remote").remote = remote
        io._IOFile.exists = property(lambda file: STORAGE in file or exists.fget(file))
    else:
        registry = find("StorageRegistry", ".storage")
        registry.register_storage, registry._storage_object = register, storage
        io._IOFile.exists = lambda file: asyncio.sleep(0, True) if STORAGE in file else exists(file)
