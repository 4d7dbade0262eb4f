"""Records what loading the Snakefile does: the Python that it is translated to, and the files that it reads."""
from __future__ import annotations

import ast
import os
import re
import sys
import traceback
from functools import cached_property
from types import FunctionType
from typing import Any, Iterable, Iterator, Union

import farflow_version as api
from farflow_code import is_own_file
from farflow_node import HERE
from farflow_sources import read

Definition = Union[ast.FunctionDef, ast.Lambda]
# Calls of these leave nothing behind in the process, or only what a job gets anyway.
HARMLESS = tuple(f"{name}." for name in """
    json os.environ os.makedirs os.mkdir os.path os.remove os.system pathlib pprint shutil snakemake subprocess sys.exit
    sys.path sys.stderr sys.stdout time warnings yaml
""".split())


def run_at_once(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes below this one, apart from those in the functions that it defines."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)):
            yield child
            yield from run_at_once(child)


def dotted(node: ast.AST) -> list[str]:
    """The names in an expression such as np.random.seed(1), from the left."""
    if isinstance(node, ast.Attribute):
        return [*dotted(node.value), node.attr]
    if isinstance(node, (ast.Call, ast.Subscript)):
        return dotted(node.func if isinstance(node, ast.Call) else node.value)
    return [node.id if isinstance(node, ast.Name) else ""]


class Loading:
    """Create it before the Snakefile is loaded."""

    def __init__(self) -> None:
        self.environment = dict(os.environ)
        self.first_search_path = list(sys.path)
        self.translations: dict[str, Any] = {}
        self.read: set[str] = set()
        self.written: set[str] = set()
        self.listed: set[str] = set()
        self.is_over = False
        sys.addaudithook(self.audit)

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "compile" and sys._getframe(1).f_code is api.workflow.Workflow.include.__code__:
            self.translations[str(arguments[1])] = arguments[0]
        elif event == "open" and isinstance(arguments[0], (str, os.PathLike)) and not self.is_over:
            path = os.path.normpath("".join(os.fspath(arguments[0])).replace(HERE + "/", "", 1))
            if not os.path.isabs(path) and not path.endswith(".pyc"):
                (self.written if arguments[2] & (os.O_WRONLY | os.O_RDWR) else self.read).add(path)
        elif event in ("os.listdir", "os.scandir") and not self.is_over and self.is_called_by_workflow():
            folder = arguments[0] if isinstance(arguments[0], (str, os.PathLike)) else "."
            self.listed.add(os.path.relpath("".join(os.fspath(folder)).replace(HERE, ".", 1) or "."))

    def is_called_by_workflow(self) -> bool:
        """Whether the Snakefile's own code has made the audited call, and not an import or snakemake."""
        for frame, _ in traceback.walk_stack(sys._getframe(2)):
            if frame.f_code.co_filename in self.translations:
                return True
            if re.match(r"(importlib|_frozen_importlib|snakemake)", frame.f_globals.get("__name__", "")):
                return False
        return False

    def lists_outputs(self, rules: Iterable[Any]) -> bool:
        """Whether it lists a folder that jobs write to. Snakemake loads again for each job, which sees their files."""
        starts = (str(output).partition("{")[0] for rule in rules for output in rule.output)
        return any(
            folder == "." or start.startswith(folder + "/") or (folder + "/").startswith(start)
            for start in starts for folder in self.listed if not folder.startswith("..")
        )

    def own_modules(self) -> list[str]:
        paths = [getattr(module, "__file__", None) for module in list(sys.modules.values())]
        folders = (HERE, *(os.path.dirname(os.path.abspath(path)) for path in self.translations))
        return [str(path) for path in paths if is_own_file(path) and os.path.abspath(str(path)).startswith(folders)]

    def files(self, workflow: Any) -> list[str]:
        """The workflow's code, its configuration and the other files that it read, relative to the folder."""
        paths = [*self.translations, *workflow.configfiles, *self.read, *self.own_modules()]
        return sorted({os.path.relpath(path) for path in paths if os.path.isfile(path)} - self.written)

    def search_path(self) -> list[str]:
        added = (path for path in sys.path if path not in self.first_search_path)
        return [os.path.abspath(path) for path in added if os.path.isdir(path)]

    @cached_property
    def trees(self) -> dict[str, ast.AST]:
        modules = {path: read(path) for path in self.own_modules() if path.endswith(".py")}
        return {path: ast.parse(source) for path, source in {**self.translations, **modules}.items()}

    @cached_property
    def definitions(self) -> dict[tuple[str, int], list[Definition]]:
        found: dict[tuple[str, int], list[Definition]] = {}
        for path in self.translations:
            for node in ast.walk(self.trees[path]):
                if isinstance(node, (ast.FunctionDef, ast.Lambda)):
                    first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
                    found.setdefault((path, first), []).append(node)
        return found

    def definition(self, function: FunctionType) -> Definition | None:
        """The source of one of the Snakefile's functions, if it can be told from the others."""
        code = function.__code__
        found = [
            node for node in self.definitions.get((code.co_filename, code.co_firstlineno), [])
            if getattr(node, "name", "<lambda>") == code.co_name
        ]
        return found[0] if len(found) == 1 else None

    @cached_property
    def statements(self) -> list[ast.AST]:
        """The nodes that may have run, including those of the functions that they call."""
        functions: dict[str, list[ast.AST]] = {}
        for node in (node for tree in self.trees.values() for node in ast.walk(tree)):
            if isinstance(node, ast.FunctionDef):
                functions.setdefault(node.name, []).append(node)
        nodes = [node for tree in self.trees.values() for node in run_at_once(tree)]
        for node in nodes:
            for function in functions.pop(dotted(node)[-1], []) if isinstance(node, ast.Call) else []:
                nodes.extend(run_at_once(function))
        return nodes

    @cached_property
    def imported(self) -> list[tuple[str, str, str]]:
        """For each import: the variable, the full name of what it holds, and the full name of what was imported."""
        found = []
        for node in self.statements:
            if isinstance(node, ast.ImportFrom):
                for one in node.names:
                    found.append((one.asname or one.name, f"{node.module}.{one.name}", f"{node.module}.{one.name}"))
            elif isinstance(node, ast.Import):
                for one in node.names:
                    top = one.name.partition(".")[0]
                    found.append((one.asname or top, one.name if one.asname else top, one.name))
        return found

    @cached_property
    def libraries(self) -> list[str]:
        names = {name if name in sys.modules else name.rpartition(".")[0] for _, _, name in self.imported}
        return sorted(
            name for name in names & sys.modules.keys()
            if not name.startswith("snakemake") and not is_own_file(getattr(sys.modules[name], "__file__", None))
        )

    @cached_property
    def changes_a_library(self) -> bool:
        """Whether a statement such as random.seed(1) may have left a state that only loading brings about."""
        modules = {variable: name for variable, name, _ in self.imported}
        for node in self.statements:
            stored = isinstance(node, (ast.Attribute, ast.Subscript)) and not isinstance(node.ctx, ast.Load)
            if stored or isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
                first, *rest = dotted(node.value if isinstance(node, ast.Expr) else node)
                if first in modules and not ".".join([modules[first], *rest, ""]).startswith(HARMLESS):
                    return True
        return False
