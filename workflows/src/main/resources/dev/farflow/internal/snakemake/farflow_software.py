"""Turns a rule's conda:, container: and envmodules: into the settings of a task."""
from __future__ import annotations

import os
from typing import Any

from farflow_profile import Profile
from farflow_reply import refuse

PROFILE_KEYS = {"conda": "use-conda", "container": "use-singularity", "modules": "use-envmodules"}


def literal(text: Any) -> str:
    return str(text).replace("$", "$$")


def conda_of(job: Any) -> str | dict[str, str]:
    # The params may read files that are not made yet, so they are worked out only for a function.
    params = job.params if callable(job.rule.conda_env) else None
    spec = job.rule.expand_conda_env(job.wildcards_dict, params, job.input)
    if not spec.is_file:
        return {"name": spec.name}
    path = str(spec.file)
    if "://" in path:
        refuse("has a conda environment at a URL; save it beside the Snakefile", job.rule)
    # As snakemake does, prefer the exact packages that were pinned beside the file.
    pinned = os.path.splitext(path)[0] + ".linux-64.pin.txt"
    return literal(os.path.relpath(pinned if os.path.isfile(pinned) else path))


class Software:
    """Applies the kinds that the user or the profile names. With no such choice, a rule gets the first that it has."""

    def __init__(self, chosen: str, profile: Profile) -> None:
        of_profile = [kind for kind, key in PROFILE_KEYS.items() if profile.is_set(key)]
        self.kinds = chosen.split(",") if chosen else of_profile
        self.is_chosen = bool(chosen) or any(key in profile.values for key in PROFILE_KEYS.values())

    def of(self, job: Any) -> dict[str, Any]:
        rule = job.rule
        has = {"conda": rule.conda_env, "container": rule.container_img, "modules": rule.env_modules}
        kinds = [kind for kind, directive in has.items() if directive and (job.is_shell or job.is_script)]
        kinds = [kind for kind in kinds if kind in self.kinds] if self.is_chosen else kinds[:1]
        # In snakemake, modules take the place of the others.
        if "modules" in kinds:
            return {"modules": [literal(name) for name in rule.env_modules.names]}
        settings: dict[str, Any] = {"conda": conda_of(job)} if "conda" in kinds else {}
        if "container" in kinds:
            settings["container"] = literal(rule.container_img)
        return settings
