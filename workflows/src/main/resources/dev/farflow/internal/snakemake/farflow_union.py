"""For a listing in the temporary folder that shows files from the sites. Elsewhere nothing here has any effect."""
from __future__ import annotations

import os
import pathlib
import pickle
from io import BytesIO
from typing import Any

import farflow_node as node
from farflow_files import enclosing
from farflow_reply import SCRATCH

UNION = os.environ.pop("FARFLOW_UNION", "")


def paths_in(name: str) -> list[str]:
    return [path for path in pathlib.Path(UNION, name).read_text("utf-8").split("\0") if path] if UNION else []


# What the temporary folder's paths have in front of the real ones.
ROOT = UNION + "/root"
# The outputs of this run's finished jobs that the folder shows.
FINISHED = set(paths_in("finished"))
# The sites' files that the listing has read. A node's view has only placeholders for them.
FETCHED = [path for path in paths_in("fetched") if not enclosing(path, FINISHED)]


class DerivedText(str):
    """Stands for a subclass of str, which node.dump writes in another way than str itself."""


def dump(value: Any) -> bytes:
    """Like node.dump, with real paths. Farflow corrects the paths in a job's text, but not those in a pickle."""
    data: bytes = node.dump(value, SCRATCH)
    if UNION and ROOT.encode() in data:
        data = node.dump(with_real_paths(value), SCRATCH)
    return data


def with_real_paths(value: Any) -> Any:
    """A copy of the value. Paths within the folder stay, since node.dump leaves the folder out of them."""
    texts: list[Any] = []

    class Pickler(pickle.Pickler):
        def persistent_id(self, item: Any) -> int | None:
            if not isinstance(item, (str, pathlib.Path)):
                return None
            text = node.HERE.join(part.replace(ROOT, "") for part in "".join(os.fspath(item)).split(node.HERE))
            kind = pathlib.Path if isinstance(item, pathlib.Path) else str if type(item) is str else DerivedText
            texts.append(kind(text))
            return len(texts) - 1

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, index: Any) -> Any:
            return texts[index]

    buffer = BytesIO()
    Pickler(buffer, 4).dump(value)
    return Unpickler(BytesIO(buffer.getvalue())).load()
