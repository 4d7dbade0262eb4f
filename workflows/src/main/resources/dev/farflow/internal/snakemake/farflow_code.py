"""Finds what a piece of the Snakefile's Python uses: its functions, its global values and environment variables."""
from __future__ import annotations

import base64
import dis
import linecache
import pickle
import re
import sys
import zlib
from io import BytesIO
from types import CodeType, FunctionType, ModuleType
from typing import Any, Iterator

import farflow_node as node
import farflow_union as union
import farflow_version as api
from farflow_reply import SCRATCH

MAX_PACKED_BYTES = 256_000
# The globals that snakemake gives every Snakefile. This module is imported before any Snakefile is loaded.
BUILT_IN = dict(vars(api.workflow))
# Part of the path that workflow.source_path() returns for a file at a URL, which only this machine has.
SOURCE_CACHE = "snakemake/source-cache/"
VARIABLE = re.compile(r"""(?:\b(?:environ\.get\(|environ\[|getenv\(|ENV\[)\s*["']|\$\{*)([A-Za-z_]\w*)""", re.ASCII)


def pack(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data)).decode()


def is_plain(value: Any) -> bool:
    if type(value) is dict:
        return all(map(is_plain, value.items()))
    if type(value) in (list, tuple):
        return all(map(is_plain, value))
    if type(value) is str:
        return not any(path in value for path in (SCRATCH, node.HERE, SOURCE_CACHE))
    return value is None or type(value) in (bool, int)


class LibraryPickler(pickle.Pickler):
    """Fails on a class or function of the workflow's own, since a pickle holds only its name."""

    def persistent_id(self, item: Any) -> int | None:
        if isinstance(item, (type, FunctionType)):
            module = sys.modules.get(item.__module__)
            if module is api.workflow or is_own_file(getattr(module, "__file__", None)):
                raise pickle.PicklingError(item)
        return 0 if isinstance(item, str) else None


def expression(value: Any, unpack: str = "unpack") -> str | None:
    """A Python expression that recreates the value on a node, or None if only loading the Snakefile can."""
    try:
        if is_plain(value):
            return repr(value)
        LibraryPickler(BytesIO(), 4).dump(value)
        data = union.dump(value)
    except Exception:  # pickling runs the value's own code
        return None
    return None if SOURCE_CACHE.encode() in data else f"{unpack}({pack(data)!r})"


def is_own_file(path: str | None) -> bool:
    """Whether a file of code is the workflow's, and not a library's."""
    return bool(path) and not re.search(r"^<|/(site|dist)-packages/|/lib/python\d", str(path))


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def names_in(code: CodeType) -> set[str]:
    """The globals and attributes that the code names, including the {fields} that shell() would fill in."""
    names: set[str] = set()
    for part in nested(code):
        names.update(part.co_names)
        for constant in part.co_consts:
            if isinstance(constant, str):
                for field in re.findall(r"\{([\w.]+)", constant):
                    names.update(field.split("."))
    return names


class Usage:
    """The code and values that some functions use, followed through the workflow's own functions, modules and classes.

    Each entry of `values` has an expression that finds the value on a node, its digests, and its packed form, which is
    empty if the value is large.
    """

    def __init__(self, workflow: Any, functions: dict[str, Any]) -> None:
        self.linemaps = workflow.linemaps
        self.values: list[tuple[str, list[str], str]] = []
        self.lines: dict[tuple[str, int], str] = {}
        self.seen: set[object] = set()
        for place, function in functions.items():
            self.visit(place, function, set())

    @property
    def text(self) -> str:
        return "".join(self.lines.values())

    def visit(self, place: str, value: Any, names: set[str], assignable: bool = True) -> None:
        if isinstance(value, (ModuleType, type)):
            if self.is_own(value) and self.is_new((id(value), frozenset(names))):
                self.visit_members(place, value, names)
        elif isinstance(value, FunctionType):
            if is_own_file(value.__code__.co_filename) and self.is_new(id(value)):
                self.visit_function(place, value)
        elif isinstance(value, (staticmethod, classmethod)):
            self.visit(place + ".__func__", value.__func__, names)
        elif not type(value).__module__.startswith("snakemake.") or isinstance(value, (list, tuple)):
            if not (assignable and self.record(place, value)) and self.is_new(id(value)):
                self.visit_parts(place, value, names)
            if self.is_own(type(value)):
                self.visit(f"type({place})", type(value), names)

    def is_new(self, key: object) -> bool:
        new = key not in self.seen
        self.seen.add(key)
        return new

    def is_own(self, holder: Any) -> bool:
        if isinstance(holder, ModuleType):
            return is_own_file(getattr(holder, "__file__", None))
        methods = (getattr(member, "__func__", member) for member in vars(holder).values())
        return holder.__module__ == "snakemake.workflow" and holder.__name__ not in BUILT_IN or any(
            isinstance(method, FunctionType) and is_own_file(method.__code__.co_filename) for method in methods
        )

    def visit_function(self, place: str, function: FunctionType) -> None:
        code = function.__code__
        linemap = self.linemaps.get(code.co_filename, {})
        for part in nested(code):
            for number in sorted(number for _, number in dis.findlinestarts(part) if number):
                line = (code.co_filename, linemap.get(number, number))
                self.lines[line] = linecache.getline(*line)
        names = names_in(code)
        for name in sorted(names & function.__globals__.keys()):
            if function.__globals__[name] is not BUILT_IN.get(name):
                self.visit(f"{place}.__globals__[{name!r}]", function.__globals__[name], names)
        for index, cell in enumerate(function.__closure__ or ()):
            self.visit(f"{place}.__closure__[{index}].cell_contents", cell.cell_contents, names)
        if function.__defaults__:
            self.visit(f"{place}.__defaults__", function.__defaults__, names)

    def visit_members(self, place: str, holder: Any, names: set[str]) -> None:
        for name, member in list(vars(holder).items()):
            if isinstance(member, (staticmethod, classmethod)) and name in names:
                self.visit(f"vars({place})[{name!r}]", member, names)
            elif name in names or isinstance(holder, type) and isinstance(member, FunctionType):
                self.visit(f"{place}.{name}", member, names)

    def visit_parts(self, place: str, value: Any, names: set[str]) -> None:
        """Visits the items of a value that cannot be sent whole, such as the result of glob_wildcards."""
        if isinstance(value, dict):
            for key, item in value.items():
                if is_plain(key):
                    self.visit(f"{place}[{key!r}]", item, names)
        elif isinstance(value, list) and self.record(place + "[:]", list(value)):
            return
        elif isinstance(value, (list, tuple)):
            for index, item in enumerate(value):
                self.visit(f"{place}[{index}]", item, names, isinstance(value, list))
        elif self.is_own(type(value)):
            for name, member in getattr(value, "__dict__", {}).items():
                self.visit(f"{place}.{name}", member, names)

    def record(self, place: str, value: Any) -> bool:
        try:
            data = union.dump(value)
        except Exception:  # pickling runs the value's own code
            return False
        if SOURCE_CACHE.encode() not in data:
            packed = pack(data)
            self.values.append((place, node.digests(data), packed if len(packed) <= MAX_PACKED_BYTES else ""))
        return True
