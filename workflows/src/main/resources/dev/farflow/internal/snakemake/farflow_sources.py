"""Finds the script of a script: or wrapper: rule. One outside the folder is read at home, and travels as text."""
from __future__ import annotations

import hashlib
import os
import re
import tempfile
import urllib.error
import urllib.request
from dataclasses import dataclass, field
from functools import lru_cache
from http.client import HTTPException
from pathlib import Path
from typing import Any

import farflow_version as api
from farflow_files import inside
from farflow_reply import Refused
from snakemake import sourcecache, utils, wrapper

WRAPPERS = "https://github.com/snakemake/snakemake-wrappers/raw/"
EXTENSIONS = (".py", ".R", ".Rmd", ".jl")
MAX_BYTES = 1_000_000
TIMEOUT_SECONDS = 30
# A URL with a release or a commit in its path, whose content is taken never to change.
PINNED = re.compile(r"//[^/]+/(?:.*/)?(?:v?\d+(?:\.\d+)+|[0-9a-f]{40})/")
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "farflow", "snakemake")

# By server, why it could not be reached. It is not tried again for each wrapper.
unreachable: dict[str, str] = {}


@dataclass
class Script:
    """`files` is empty if `path` is relative to the workflow's folder, and otherwise holds the script by that name."""

    path: str
    text: str
    files: dict[str, str] = field(default_factory=dict)


@lru_cache(maxsize=None)
def read(path: str) -> str:
    with open(path, errors="replace") as file:
        return file.read()


def keep(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
        draft.write(content)
    os.replace(draft.name, path)


def cache_entry(key: str, name: str) -> Path:
    return CACHE / hashlib.sha256(key.encode()).hexdigest()[:32] / name


@lru_cache(maxsize=None)
def download(url: str) -> str | None:
    """The text at the URL, or None if the server has none. A pinned URL is fetched only once."""
    copy, absent = cache_entry(url, "content"), cache_entry(url, "absent")
    if copy.exists() or absent.exists():
        return read(str(copy)) if copy.exists() else None
    server = url.split("/")[2].rpartition("@")[2]
    try:
        if server not in unreachable:
            with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as response:
                content: bytes = response.read(MAX_BYTES + 1)
                if len(content) > MAX_BYTES or response.length:
                    raise Refused(f"needs a file from {server} that is cut short, or larger than 1 MB")
    except urllib.error.HTTPError as error:
        if error.code == 404:
            # A wrapper may well have no environment. A missing script is a mistake, and is asked for again.
            if PINNED.search(url) and url.endswith("/environment.yaml"):
                keep(absent, b"")
            return None
        unreachable[server] = f"HTTP {error.code}"
    except (OSError, HTTPException, ValueError) as error:
        unreachable[server] = str(getattr(error, "reason", error))
    if server in unreachable:
        raise Refused(f"needs a file from {server}, which cannot be fetched ({unreachable[server]}); for wrappers,"
                      " --param snakemake.wrapper-prefix=PREFIX names a local copy")
    if PINNED.search(url):
        keep(copy, content)
    return content.decode(errors="replace")


class Sources:
    def __init__(self, workflow: Any, prefix: str) -> None:
        self.workflow = workflow
        self.prefix = prefix
        self.wrappers: dict[str, tuple[Any, Script]] = {}

    def text_of(self, source: Any) -> str | None:
        place = api.location(source)
        if isinstance(source, sourcecache.LocalSourceFile):
            return read(place) if os.path.isfile(place) else None
        if isinstance(source, sourcecache.GenericSourceFile) and re.match("https?://", place):
            return download(place)
        cache = self.workflow.sourcecache
        return read(cache.get_path(source)) if cache.exists(source) else None

    def script(self, job: Any, params: Any) -> Script:
        """The script of a script: rule. Its text is empty if the folder lacks it."""
        name = utils.format(api.location(job.rule.script), wildcards=job.wildcards, params=params)
        source = sourcecache.infer_source_file(name, job.rule.basedir)
        if isinstance(source, sourcecache.LocalSourceFile):
            return Script(os.path.relpath(api.location(source)), self.text_of(source) or "")
        text = self.text_of(source)
        if text is None:
            raise Refused(f"has the script {api.location(source)}, which does not exist")
        return Script(source.get_filename(), text, {source.get_filename(): text})

    def wrapper(self, rule: Any) -> tuple[Any, Script]:
        """The wrapper's folder, and its script."""
        name = str(rule.wrapper)
        if name not in self.wrappers:
            self.wrappers[name] = self.find_wrapper(name)
        return self.wrappers[name]

    def find_wrapper(self, name: str) -> tuple[Any, Script]:
        place = wrapper.get_path(name, prefix=self.prefix)
        names = ["wrapper" + extension for extension in EXTENSIONS]
        if place.get_filename() in names:
            place, names = place.get_basedir(), [place.get_filename()]
        sources = [place.join(script) for script in names]
        # Asking for the cached one first spares the server the question about the others.
        sources.sort(key=lambda source: not cache_entry(api.location(source), "content").exists())
        for source in sources:
            text = self.text_of(source)
            if text is not None:
                return place, self.wrapper_script(source, text)
        raise Refused(f"has the wrapper {name}, and {api.location(place)} has no {' or '.join(names)}")

    @staticmethod
    def wrapper_script(source: Any, text: str) -> Script:
        name, place = source.get_filename(), api.location(source)
        if not isinstance(source, sourcecache.LocalSourceFile):
            return Script(name, text, {name: text})
        if inside(place):
            return Script(os.path.relpath(place), text)
        beside = sorted(path for path in Path(place).parent.iterdir() if path.suffix in EXTENSIONS)
        return Script(name, text, {path.name: read(str(path)) for path in beside})

    def environment(self, source: Any) -> str | None:
        """The path on this machine of a conda environment's file, or None if there is no such file."""
        if isinstance(source, sourcecache.LocalSourceFile):
            # As snakemake does, prefer the exact packages that were pinned beside the file.
            path = api.location(source)
            if os.path.isfile(script := os.path.splitext(path)[0] + ".post-deploy.sh"):
                raise Refused(f"has a conda environment with {os.path.relpath(script)}, which Farflow does not run;"
                              " make that environment at each site, and give its name")
            found = filter(os.path.isfile, (os.path.splitext(path)[0] + ".linux-64.pin.txt", path))
            return next(map(os.path.relpath, found), None)
        text = self.text_of(source)
        if text is None:
            return None
        copy = cache_entry(text, "environment.yaml")
        if not copy.exists():
            keep(copy, text.encode())
        return str(copy)
