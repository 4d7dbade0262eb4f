"""Refuses the rules that Farflow cannot run."""
from __future__ import annotations

import os
import stat
from collections import Counter
from typing import Any

import farflow_storage as storage
import farflow_version as api
from farflow_code import SOURCE_CACHE
from farflow_profile import Profile
from farflow_reply import refuse
from farflow_settings import GPUS
from snakemake.io import is_flagged

# Global limits on these are ignored, since each node's own cores, memory, GPUs and disk apply.
PER_NODE = {"_cores", "_nodes", "mem", "mem_mb", "mem_mib", "disk", "disk_mb", "disk_mib", "runtime", *GPUS}
# For each flag of a file that is refused, what to do instead.
FLAGS = {
    "dynamic": "use a checkpoint",
    "service": "start the service in the rule that uses it",
    "update": "write the new version to another file",
    "before_update": "write the new version to another file",
    "from_queue": "use a checkpoint",
}


def check_jobs(jobs: list[Any], profile: Profile) -> None:
    users: Counter[str] = Counter()
    for job in jobs:
        check_job(job)
        users.update(api.declared_resources(job.rule).keys() & api.limited_resources(job.rule.workflow) - PER_NODE)
    for name, count in users.items():
        if count > 1 and profile.is_set("resources"):
            profile.refuse("resources", f"limits {name} across jobs, and Farflow cannot")


def check_job(job: Any) -> None:
    rule = job.rule
    files = [*rule.input, *rule.output, *job.input]
    for flag, advice in FLAGS.items():
        if any(is_flagged(file, flag) for file in files):
            refuse(f"has a file marked {flag}(), which cannot be carried over; {advice}", rule)
    storage.check(job)
    if any(os.path.isabs(file) and not file.startswith(os.getcwd() + os.sep) for file in job.output):
        refuse("has an output outside the Snakefile's folder; make it relative to that folder", rule)
    if any(SOURCE_CACHE in file for file in job.input):
        refuse("has workflow.source_path() of a URL as an input; save the module beside the Snakefile", rule)


def keeps_protected(job: Any) -> bool:
    """Whether the job is skipped because a protected() output is current. Like snakemake, refuses to replace one."""
    protected = [
        file for file in job.protected_output if os.path.exists(file) and not os.stat(file).st_mode & stat.S_IWUSR
    ]
    if not protected:
        return False
    made = min(map(os.path.getmtime, protected))
    inputs = (file for other in job.dag.bfs(job.dag.dependencies, job) for file in other.input)
    newer = any(not file.is_ancient and os.path.exists(file) and os.path.getmtime(file) > made for file in inputs)
    if newer or not all(map(os.path.exists, job.output)):
        refuse(f"would replace {min(protected)}, which is protected; remove it, or make it writable", job.rule)
    return True
