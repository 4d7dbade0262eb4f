"""Paths in the workflow's folder, and a way to see which of them the Snakefile's functions look at."""
from __future__ import annotations

import os
import sys
from typing import Any, Callable, Container

from farflow_node import HERE

# Each is called before a file is used, with "open", "stat", "lstat" or "list" and the path. It may raise an error.
watchers: list[Callable[[str, Any], None]] = []
EVENTS = {"open": "open", "os.listdir": "list", "os.scandir": "list", "os.system": "run", "subprocess.Popen": "run"}


def relative(file: str) -> str:
    """Normalises a path, and makes it relative if it lies within the workflow's folder."""
    path = os.path.normpath("".join(file))
    return os.path.relpath(path, HERE) if path.startswith(HERE + os.sep) else path


def inside(path: Any) -> str | None:
    """The path relative to the workflow's folder: "" for the folder itself, and None for anything outside it."""
    if isinstance(path, int):
        return None
    found = os.path.relpath("".join(os.fsdecode(path or ".")), HERE)
    return None if found.split("/")[0] == ".." else "" if found == "." else found


def enclosing(path: str, paths: Container[str]) -> str | None:
    """The one of the paths that is this one, or a directory around it."""
    while path.strip("/") and path not in paths:
        path = os.path.dirname(path)
    return path if path.strip("/") else None


def start_watching() -> None:
    """From now on the watchers are called. They also get "run", with no path, when another program is started."""
    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event in EVENTS and not sys._getframe(1).f_code.co_filename.startswith("<frozen importlib"):
            for watcher in watchers:
                watcher(EVENTS[event], arguments[0])

    def watched(name: str, stat: Callable[..., os.stat_result]) -> Callable[..., os.stat_result]:
        def call(path: Any, **options: Any) -> os.stat_result:
            for watcher in watchers:
                watcher(name, path)
            return stat(path, **options)

        for supporting in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            supporting.update([call] if stat in supporting else [])
        return call

    sys.addaudithook(audit)
    for name in ("stat", "lstat"):
        setattr(os, name, watched(name, getattr(os, name)))
