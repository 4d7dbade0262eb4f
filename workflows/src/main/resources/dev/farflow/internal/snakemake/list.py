"""Has snakemake build its DAG, and writes the jobs as JSON.

Arguments: NODE_CORES RESERVE_GPUS [NAME=VALUE...] -- [TARGET...].
A name that starts with "snakemake." is one of SnakemakeLister's settings, and any other goes into the configuration.
"""
from __future__ import annotations

import os
import sys
import tempfile
from typing import Any, NoReturn

from farflow_reply import SCRATCH, refuse, reply, stop_if_refused

try:
    import farflow_version as api
except SystemExit as unusable:
    reply({"refusal": str(unusable)})

import farflow_files as files
import farflow_storage as storage
from farflow_checkpoints import Checkpoints, KnownDag
from farflow_listing import Listing, Sites
from farflow_loading import Loading
from farflow_node import HERE
from farflow_profile import Profile, default_profile
from farflow_software import Software
from farflow_sources import Sources

SETTING = "snakemake."


def refuse_other_folders() -> None:
    workflow = api.workflow.Workflow
    execute = workflow.execute

    def loaded(workflow: Any, *arguments: Any, **keywords: Any) -> Any:
        for sub in getattr(workflow, "subworkflows", []):
            refuse(f"subworkflow {sub.name} cannot be carried over; use `module`, or run it first")
        if os.getcwd() != HERE:
            refuse(f"loading leaves the folder, which cannot be carried over; put {os.getcwd()} into the rules' paths")
        if os.getcwd() != HERE or getattr(workflow, "subworkflows", []):
            stop_if_refused()
        return execute(workflow, *arguments, **keywords)

    def change_folder(_: Any, folder: str) -> None:
        if os.path.abspath(folder) != HERE:
            refuse(f"workdir: {folder} cannot be carried over; put that folder into the rules' paths")

    workflow.execute, workflow.workdir = loaded, change_folder


def main(node_cores: str, reserve_gpus: str, *words: str) -> None:
    params, targets = words[: words.index("--")], list(words[words.index("--") + 1:])
    settings = dict(param[len(SETTING):].split("=", 1) for param in params if param.startswith(SETTING))
    cores = settings.get("cores", "")
    profile = Profile(settings.get("profile", ""))
    prefix = profile.wrapper_prefix(settings.get("wrapper-prefix", ""))
    options = profile.options(cores, node_cores, {
        "config": [param for param in params if not param.startswith(SETTING)],
        "configfile": [settings["configfile"]] if "configfile" in settings else [],
        "wrapper-prefix": [prefix],
    })
    os.dup2(2, 1)  # in a dry run, snakemake reports errors on standard output
    tempfile.tempdir = SCRATCH
    api.keep_state_in(tempfile.mkdtemp())
    refuse_other_folders()
    storage.take_over()
    loading, checkpoints = Loading(), Checkpoints()
    files.start_watching()

    def finish(dag: Any) -> NoReturn:
        loading.is_over = True
        software = Software(settings.get("software", ""), profile, Sources(dag.workflow, prefix))
        sites = Sites(int(cores or node_cores), reserve_gpus == "true", software)
        listing = Listing(KnownDag(dag, checkpoints), profile, options, loading, sites)
        if "profile" not in settings and default_profile() and api.VERSION < (7, 29):
            listing.note(f"a profile is applied as from snakemake 7.29, though {api.NAME} ignores it",
                         str(default_profile()))
        reply(listing.content())

    try:
        api.build_dag(options, targets, finish)
    finally:
        # What was refused is the likely cause of snakemake's failure.
        stop_if_refused()


main(*sys.argv[1:])
