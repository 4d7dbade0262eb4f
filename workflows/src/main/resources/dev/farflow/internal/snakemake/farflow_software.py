"""Turns a rule's conda:, container: and envmodules: into the settings of a task."""
from __future__ import annotations

import os
from typing import Any

import farflow_version as api
from farflow_profile import Profile
from farflow_reply import Refused
from farflow_sources import Sources
from snakemake import sourcecache, wrapper

# For each kind, its key in a profile, and its name under software-deployment-method.
PROFILE_NAMES = {
    "conda": ("use-conda", "conda"), "container": ("use-singularity", "apptainer"),
    "modules": ("use-envmodules", "env-modules"),
}


def literal(text: Any) -> str:
    return str(text).replace("$", "$$")


class Software:
    """Applies the kinds that the user or the profile names. With no such choice, a rule gets the first that it has."""

    def __init__(self, chosen: str, profile: Profile, sources: Sources) -> None:
        self.sources = sources
        methods = [method.replace("_", "-") for method in profile.words("software-deployment-method")]
        of_profile = [kind for kind, (key, method) in PROFILE_NAMES.items() if profile.is_set(key) or method in methods]
        self.kinds = chosen.split(",") if chosen else of_profile
        self.is_chosen = bool(chosen or methods) or any(key in profile.values for key, _ in PROFILE_NAMES.values())

    def of(self, job: Any) -> dict[str, Any]:
        rule = job.rule
        has = {"conda": rule.conda_env, "container": rule.container_img, "modules": rule.env_modules}
        kinds = [kind for kind, directive in has.items() if directive and not (job.is_run or job.is_norun)]
        kinds = [kind for kind in kinds if kind in self.kinds] if self.is_chosen else kinds[:1]
        # In snakemake, modules take the place of the others.
        if "modules" in kinds:
            return {"modules": [literal(name) for name in rule.env_modules.names]}
        settings: dict[str, Any] = {"conda": self.conda_of(job)} if "conda" in kinds else {}
        if "container" in kinds:
            settings["container"] = job.container_img_url and literal(job.container_img_url)
        return {kind: value for kind, value in settings.items() if value}

    def conda_of(self, job: Any) -> str | dict[str, str] | None:
        rule = job.rule
        if job.is_wrapper:
            own = wrapper.get_conda_env(rule.wrapper, prefix=self.sources.prefix)
            if api.location(rule.conda_env).endswith(api.location(own)):
                path = self.sources.environment(self.sources.wrapper(rule)[0].join("environment.yaml"))
                return path and literal(path)
        # The params may read files that are not made yet, so they are worked out only for a function.
        spec = rule.expand_conda_env(job.wildcards_dict, job.params if callable(rule.conda_env) else None, job.input)
        if spec is None:
            return None
        if not hasattr(spec, "file"):
            return {"name": os.path.abspath(spec.path) if hasattr(spec, "path") else spec.name}
        path = self.sources.environment(sourcecache.infer_source_file(spec.file))
        if path is None:
            raise Refused(f"has the conda environment {api.location(spec.file)}, which does not exist")
        return literal(path)
