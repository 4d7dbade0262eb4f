"""Turns storage() and remote() inputs into URIs, which Farflow brings to the node itself."""
from __future__ import annotations

import os
import traceback
from typing import Any

import farflow_files as files
import farflow_version as api
from farflow_reply import refuse

SCHEMES = ("http", "https", "s3", "sftp", "hdfs", "gfarm")
# These change neither which file is read nor the path that a job gets.
WITHOUT_EFFECT = set("""
    allow_redirects immediate_close insecure is_default keep_local max_requests_per_second retries static supports_head
    timeout
""".split())


def check_settings(provider: str, settings: dict[str, Any]) -> None:
    for name, value in settings.items():
        if name not in WITHOUT_EFFECT and value is not None and value is not (name == "retrieve"):
            refuse(f"the storage setting {name} cannot be applied; remove it, since Farflow reads such files itself,"
                   " with the keys and settings of the host that reads them")


def refuse_queries(action: str, path: Any) -> None:
    """A Snakefile that asks what the storage holds would be told that it holds nothing."""
    if action != "run" and isinstance(path, str) and api.STORAGE in path:
        for frame, _ in traceback.walk_stack(None):
            code = frame.f_code
            if code.co_name == "glob_wildcards" or code.co_name == "exists" and "ioutils" in code.co_filename:
                refuse(f"{code.co_name}() cannot look into a storage; name its files in the configuration")


def take_over() -> None:
    api.redirect_storage(check_settings)
    files.watchers.append(refuse_queries)


def uri_of(file: str) -> str | None:
    _, found, rest = "".join(file).partition(api.STORAGE)
    return rest.replace("/", "://", 1) if found else None


def stored_inputs(job: Any) -> dict[str, str]:
    """By URI, the path at which the job expects the file."""
    return {uri: os.path.normpath("".join(file)) for file in job.input for uri in [uri_of(file)] if uri}


def check(job: Any) -> None:
    if any(map(uri_of, [*job.output, *job.log])):
        refuse("writes to a storage; write into the folder, and put results: URI in the sites file", job.rule)
    for uri in stored_inputs(job):
        scheme = uri.partition(":")[0]
        if scheme not in SCHEMES:
            refuse(f"reads from {scheme}://, and Farflow reads only {', '.join(SCHEMES)}; fetch the file in a rule of"
                   " its own", job.rule)
        elif ".." in uri.split("/"):
            refuse(f"reads {uri}; write that without ..", job.rule)
