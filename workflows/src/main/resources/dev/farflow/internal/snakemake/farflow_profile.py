"""Turns the profiles that snakemake would use into options of its command line."""
from __future__ import annotations

import os
from typing import Any

import farflow_version as api
from farflow_reply import SNAKEFILE, refuse
from farflow_sources import WRAPPERS

SYNONYMS = {
    "configfiles": "configfile", "default-res": "default-resources", "res": "resources", "restart-times": "retries",
    "sdm": "software-deployment-method", "deployment-method": "software-deployment-method",
    "deployment": "software-deployment-method", "use-apptainer": "use-singularity",
}
# These shape the DAG or its commands, and snakemake itself applies them as it lists.
PASSED_ON = set("""
    allow-ambiguity allowed-rules config configfile default-resources envvars keep-target-files max-threads resources
    replace-workflow-config retries set-resources set-scatter set-threads
""".split())
# The listing reads these itself.
CONSULTED = set("""
    cores jobs no-hooks software-deployment-method use-conda use-envmodules use-singularity wrapper-prefix
""".split())
# These change no result: they control snakemake's own scheduler, state or messages.
WITHOUT_EFFECT = set("""
    conda-base-path conda-cleanup-pkgs conda-frontend conda-not-block-search-path-envvars conda-prefix debug-dag
    drop-metadata force-use-threads greediness group-components groups ignore-incomplete ii jn jobname keep-going
    keep-incomplete keep-remote latency-wait local-cores max-inventory-time max-jobs-per-second
    max-status-checks-per-second nocolor nolock notemp nt output-wait printshellcmds quiet reason rerun-incomplete
    rerun-triggers ri scheduler scheduler-ilp-solver scheduler-solver-path set-resource-scopes shadow-prefix
    show-failed-logs singularity-args singularity-prefix skip-script-cleanup verbose
    apptainer-args apptainer-prefix consider-ancient keep-storage-local-copies local-storage-prefix logger
    max-checksum-file-size max-jobs-per-timespan remote-job-local-storage-prefix scheduler-greediness
    seconds-between-status-checks shared-fs-usage
""".split())


def default_profile() -> str | None:
    """The workflow's own profile, which snakemake looks for from 7.29 on."""
    places = (os.path.join(folder, "profiles/default") for folder in ("", os.path.dirname(SNAKEFILE)))
    return next((place for place in places if os.path.exists(place)), None)


def words_of(value: Any) -> list[str]:
    """A profile's value as command-line words. A mapping gives NAME=VALUE, or RULE:NAME=VALUE where it is nested."""
    if isinstance(value, dict):
        return [
            f"{key}{':' if isinstance(item, dict) else '='}{word}"
            for key, item in value.items()
            for word in (words_of(item) if isinstance(item, dict) else [item])
        ]
    return [str(item) for item in value] if isinstance(value, list) else [str(value)]


class Profile:
    """The merged keys of the user's profile and the workflow's. The workflow's win."""

    def __init__(self, chosen: str) -> None:
        self.values: dict[str, Any] = {}
        self.files: dict[str, str] = {}
        named = os.environ.pop("SNAKEMAKE_PROFILE", "")
        for name in [chosen] if chosen else [named, default_profile() or ""]:
            if name and name != "none":
                self.read(name)
        for key in self.values:
            if self.is_set(key) and key not in PASSED_ON | CONSULTED | WITHOUT_EFFECT:
                if (key, self.values[key]) != ("executor", "local"):
                    self.refuse(key, "Farflow cannot apply")

    def read(self, name: str) -> None:
        path = api.profile_file(name)
        if path is None:
            refuse(f"the profile {name} has no config.yaml; add one, or give --param snakemake.profile=none")
            return
        try:
            content = api.find("load_configfile", ".io", ".common.configfile")(path)
        except api.find("WorkflowError", ".exceptions"):
            refuse(f"the profile {path} is not a YAML mapping; mend it, or give --param snakemake.profile=none")
            return
        for written, value in content.items():
            key = SYNONYMS.get(written, str(written))
            if value is not None:
                self.values[key], self.files[key] = value, path

    def is_set(self, key: str) -> bool:
        return str(self.values.get(key, False)).lower() not in ("false", "no")

    def words(self, key: str) -> list[str]:
        value = self.values.get(key, [])
        if key == "config" and isinstance(value, dict):
            return [f"{name}={item}" for name, item in value.items()]
        if key == "configfile" and isinstance(value, str):
            beside = os.path.join(os.path.dirname(self.files[key]), value)
            return [os.path.relpath(beside) if os.path.exists(beside) else value]
        return [] if value is True else words_of(value)

    def wrapper_prefix(self, chosen: str) -> str:
        prefix = chosen or str(self.values.get("wrapper-prefix", WRAPPERS))
        return prefix if prefix.startswith("git+") or prefix.endswith("/") else prefix + "/"

    def refuse(self, key: str, reason: str) -> None:
        refuse(f"the profile {self.files[key]} sets '{key}', which {reason}; remove the key, or give"
               " --param snakemake.profile=none")

    def options(self, cores: str, node_cores: str, given: dict[str, list[str]]) -> list[str]:
        """Snakemake's options. As on its command line, a given key such as config replaces all of the profile's."""
        cores = cores or str(self.values.get("cores") or self.values.get("jobs") or "all")
        options = ["--snakefile", SNAKEFILE, "--cores", node_cores if cores in ("all", "unlimited") else cores]
        values = {key: self.words(key) for key in self.values if key in PASSED_ON and self.is_set(key)}
        values.update((key, words) for key, words in given.items() if words)
        for key, words in sorted(values.items()):
            options += ["--" + key, *words]
        return options
