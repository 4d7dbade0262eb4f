"""Writes a rule's function as a program of its own, with the functions and values of the Snakefile that it uses.

A node then need not load the Snakefile, so the job depends neither on the rest of it nor on the files that it reads.
"""
from __future__ import annotations

import ast
import base64
import copy
import dis
import sys
import zlib
from types import FunctionType, ModuleType
from typing import Any, Hashable

from farflow_access import REFLECTION, UNKNOWN, WILDCARDS, Accesses, Bindings, Chain, fields, narrow
from farflow_code import BUILT_IN, MAX_PACKED_BYTES, Usage, expression, is_own_file, nested
from farflow_loading import Definition, Loading


class NotPortable(Exception):
    """The function uses something that only loading the Snakefile can make."""


def source_of(value: Any) -> str:
    source = expression(value, "__unpack")
    if source is None or len(source) > MAX_PACKED_BYTES:
        raise NotPortable
    return source


def texts_in(source: str) -> str:
    """What the value that an expression makes holds as text."""
    packed = source.startswith("__unpack(")
    return zlib.decompress(base64.b64decode(source[10:-2])).decode("latin-1") if packed else source


def global_names(function: FunctionType) -> set[str]:
    steps = (step for code in nested(function.__code__) for step in dis.get_instructions(code))
    return {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}


class Portable:
    """One rule's program. The values differ from job to job, since each gets only the parts that it can reach."""

    def __init__(self, rule: Any, loading: Loading) -> None:
        if not hasattr(ast, "unparse") or loading.changes_a_library or loading.lists_outputs(rule.workflow.rules):
            raise NotPortable
        self.rule = rule
        self.loading = loading
        self.scope = rule.run_func.__globals__
        self.code: dict[str, str] = {}
        self.chains: dict[str, list[Chain]] = {}
        self.whole: dict[str, str] = {}
        self.followed: set[object] = set()
        self.locals = set(rule.run_func.__code__.co_varnames)
        self.add_function("__run", rule.run_func, {"wildcards": WILDCARDS})

    def add_function(self, name: str, function: FunctionType, given: Bindings) -> None:
        definition = self.loading.definition(function)
        if definition is None or function.__closure__ or function.__globals__ is not self.scope or vars(function):
            raise NotPortable
        key = (name, *sorted(given.items(), key=lambda binding: binding[0]))
        if key in self.followed:
            return
        self.followed.add(key)
        self.code[name] = self.define(name, function, definition)
        names = global_names(function)
        if names & REFLECTION:
            raise NotPortable
        body = copy.copy(definition)
        if isinstance(body, ast.FunctionDef):
            body.decorator_list = []
        accesses = Accesses(body, given)
        own = {*function.__code__.co_varnames, *function.__code__.co_cellvars}
        for used, chain in accesses.variables():
            if used in names:
                self.use(used, chain)
        for used, chain in accesses.fields():
            if used not in own:
                self.use(used, chain)

    def define(self, name: str, function: FunctionType, original: Definition) -> str:
        """The function's source, with the values that its defaults got when it was defined."""
        def node_of(value: Any) -> ast.expr:
            return ast.parse(source_of(value), mode="eval").body

        definition = copy.deepcopy(original)
        arguments, defaults = definition.args, function.__kwdefaults__ or {}
        arguments.defaults = [node_of(value) for value in function.__defaults__ or ()]
        keywords = [argument.arg for argument in arguments.kwonlyargs]
        arguments.kw_defaults = [node_of(defaults[keyword]) if keyword in defaults else None for keyword in keywords]
        if isinstance(definition, ast.Lambda):
            return f"{name} = {ast.unparse(definition)}"
        definition.name, definition.decorator_list = name, []
        return ast.unparse(definition)

    def use(self, name: str, chain: Chain) -> None:
        if name not in self.scope or name in BUILT_IN and self.scope[name] is BUILT_IN[name]:
            return
        value = self.scope[name]
        if isinstance(value, FunctionType) and value.__code__.co_filename in self.loading.translations:
            passed = chain[0][1] if chain and chain[0][0] == "call" else ()
            parameters = value.__code__.co_varnames[: value.__code__.co_argcount]
            self.add_function(name, value, {key: known for key, known in zip(parameters, passed) if known != UNKNOWN})
        elif isinstance(value, ModuleType):
            self.code[name] = self.importing(name, value.__name__, [], value, chain)
        elif isinstance(value, FunctionType) and is_own_file(value.__code__.co_filename):
            self.code[name] = self.importing(name, value.__module__, [value.__name__], value, chain)
        elif chain not in self.chains.setdefault(name, []):
            self.chains[name].append(chain)

    def importing(self, name: str, module: str, members: list[str], value: Any, chain: Chain) -> str:
        """A module of the workflow's own is imported again only for code, since its data might come out different."""
        found = sys.modules.get(module)
        imported = getattr(found, members[0], None) if members else found
        if not getattr(found, "__spec__", None) or imported is not value:
            raise NotPortable
        if not members and is_own_file(getattr(found, "__file__", None)):
            if not chain or chain[0][0] != "attribute":
                raise NotPortable
            value = getattr(value, chain[0][1], None)
        usage = Usage(self.rule.workflow, {})
        usage.visit(name, value, set(vars(value)) if isinstance(value, type) else set())
        if usage.values:
            raise NotPortable
        return ".".join([f"{name} = __import({module!r})", *members])

    def source(self, wildcards: dict[str, str], params: str) -> str:
        """The program of one job. `params` is an expression for its params."""
        self.use_fields(params.replace("unpack(", "__unpack(", 1))
        while True:
            known = sum(map(len, self.chains.values()))
            values = {name: self.value(name, wildcards) for name in list(self.chains)}
            if known == sum(map(len, self.chains.values())):
                break
        mutable = [id(self.scope[name]) for name in values if not isinstance(self.scope[name], Hashable)]
        if len(set(mutable)) < len(mutable):  # each name would get a copy of its own
            raise NotPortable
        lines = [*(f"{name} = {source}" for name, source in sorted(values.items())), *sorted(self.code.values())]
        return "\n".join(["from __future__ import annotations", *lines, ""])

    def value(self, name: str, wildcards: dict[str, str]) -> str:
        part = narrow(self.scope[name], self.chains[name], wildcards)
        if part is self.scope[name] and name in self.whole:
            return self.whole[name]
        source = source_of(part)
        self.use_fields(source)
        if part is self.scope[name]:
            self.whole[name] = source
        return source

    def use_fields(self, source: str) -> None:
        """A value may be a command for shell(), with fields of its own."""
        for name, chain in fields(texts_in(source)):
            if name not in self.locals:
                self.use(name, chain)
