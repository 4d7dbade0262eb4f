"""Finds which parts of a value some code can reach, so that a job depends only on those.

For DOSE[wildcards.sample], the job of the sample s1 gets {"s1": 5}, and is not affected by the other samples.
"""
from __future__ import annotations

import ast
import re
from collections import Counter, OrderedDict, defaultdict
from typing import Any, Dict, Iterator, Tuple

# What an expression is known to be: ("constant", value), ("wildcard", name), WILDCARDS, JOB or UNKNOWN.
Known = Tuple[str, Any]
WILDCARDS, JOB, UNKNOWN = ("wildcards", None), ("job", None), ("unknown", None)
# The steps from a variable to the part of it that is used: ("attribute", name), ("key", Known), ("row", Known) for the
# first of several keys, or ("call", the Known of each argument). Anything may be done with the part that they lead to.
Chain = Tuple[Tuple[str, Any], ...]
Bindings = Dict[str, Known]

FIELD = re.compile(r"\{([A-Za-z_]\w*)((?:\.\w+|\[[^\]]+\])*)")
STEP = re.compile(r"\.(\w+)|\[([^\]]+)\]")
# Code that calls one of these may reach any variable.
REFLECTION = {"eval", "exec", "globals", "vars", "__import__"}


def fields(text: str) -> Iterator[tuple[str, Chain]]:
    """The variables that shell() would fill into the text."""
    for name, steps in FIELD.findall(text):
        yield name, tuple(
            ("attribute", attribute) if attribute else ("key", ("constant", int(key) if key.isdecimal() else key))
            for attribute, key in STEP.findall(steps)
        )


class Accesses:
    """The uses of variables in a function or script. `given` says what is known of its arguments."""

    def __init__(self, tree: ast.AST, given: Bindings) -> None:
        self.nodes = list(ast.walk(tree))
        self.parents = {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}
        names = [node for node in self.nodes if isinstance(node, ast.Name)]
        assigned = Counter(name.id for name in names if not isinstance(name.ctx, ast.Load))
        arguments = Counter(node.arg for node in self.nodes if isinstance(node, ast.arg))
        self.loads = [name for name in names if isinstance(name.ctx, ast.Load)]
        self.known = {name: known for name, known in given.items() if not assigned[name] and arguments[name] <= 1}
        for node in getattr(tree, "body", []) if not isinstance(tree, ast.Lambda) else []:
            if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
                name = node.targets[0].id
                if assigned[name] == 1 and not arguments[name]:
                    self.known[name] = self.value_of(node.value)

    def variables(self) -> Iterator[tuple[str, Chain]]:
        return ((name.id, tuple(self.steps_from(name))) for name in self.loads)

    def fields(self) -> Iterator[tuple[str, Chain]]:
        for node in self.nodes:
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield from fields(node.value)

    def value_of(self, node: ast.AST) -> Known:
        if isinstance(node, ast.Constant):
            return "constant", node.value
        if isinstance(node, ast.Name):
            return self.known.get(node.id, UNKNOWN)
        if isinstance(node, (ast.Attribute, ast.Subscript)):
            kind, name = ("constant", node.attr) if isinstance(node, ast.Attribute) else self.value_of(node.slice)
            holder = self.value_of(node.value)
            if holder == JOB and (kind, name) == ("constant", "wildcards"):
                return WILDCARDS
            if holder == WILDCARDS and kind == "constant":
                return "wildcard", name
        return UNKNOWN

    def steps_from(self, node: ast.AST) -> Iterator[tuple[str, Any]]:
        while True:
            parent = self.parents[node]
            call = self.parents.get(parent)
            if isinstance(parent, ast.Attribute):
                if parent.attr == "get" and isinstance(call, ast.Call) and call.func is parent and call.args:
                    yield "key", self.value_of(call.args[0])
                    parent = call
                else:
                    yield "attribute", parent.attr
            elif isinstance(parent, ast.Subscript) and parent.value is node and isinstance(parent.ctx, ast.Load):
                several = parent.slice.elts if isinstance(parent.slice, ast.Tuple) else []
                yield ("row", self.value_of(several[0])) if several else ("key", self.value_of(parent.slice))
            else:
                break
            node = parent
        if isinstance(parent, ast.Compare) and parent.comparators == [node]:
            if isinstance(parent.ops[0], (ast.In, ast.NotIn)):
                yield "key", self.value_of(parent.left)
        elif isinstance(parent, ast.Call) and parent.func is node:
            if not any(isinstance(argument, ast.Starred) for argument in parent.args):
                yield "call", tuple(map(self.value_of, parent.args))


def by_key(chains: list[Chain], kinds: tuple[str, ...], wildcards: dict[str, str]) -> dict[Any, list[Chain]] | None:
    """Groups the rest of each chain by the key that it starts with. None if that of any chain is unknown."""
    groups = defaultdict(list)
    for chain in chains:
        kind, key = chain[0][1] if chain and chain[0][0] in kinds else UNKNOWN
        if kind != "constant" and not (kind == "wildcard" and key in wildcards):
            return None
        groups[key if kind == "constant" else wildcards[key]].append(chain[1:])
    return groups


def narrow(value: Any, chains: list[Chain], wildcards: dict[str, str]) -> Any:
    """As much of a dict, or of a pandas table that is read with loc or at, as the chains reach."""
    if type(value) in (dict, OrderedDict):
        keys = by_key(chains, ("key",), wildcards)
        if keys is not None:
            return type(value)((key, narrow(value[key], rest, wildcards)) for key, rest in keys.items() if key in value)
    elif type(value).__module__.startswith("pandas") and type(value).__name__ in ("DataFrame", "Series"):
        by_label = all(chain[:1] in ((("attribute", "loc"),), (("attribute", "at"),)) for chain in chains)
        keys = by_key([chain[1:] for chain in chains], ("key", "row"), wildcards) if by_label else None
        labels = value.index.get_level_values(0)
        if keys is not None and value.index.is_unique and labels.inferred_type == "string":
            rows = value[labels.isin(list(keys))].copy()
            if rows.index.nlevels > 1:
                rows.index = type(rows.index).from_frame(rows.index.to_frame(), names=rows.index.names)
            return rows
    return value
