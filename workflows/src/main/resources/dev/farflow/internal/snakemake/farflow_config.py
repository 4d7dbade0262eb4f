"""Finds which parts of the configuration a script can read. A change to the others does not run its job again."""
from __future__ import annotations

import ast
import os
import re
from functools import lru_cache

from farflow_access import JOB, REFLECTION, Accesses, Chain
from farflow_sources import Script, read

ALL: list[Chain] = [()]
# In R, Julia, Rust or Bash: a use of the configuration, with its key if that is a literal one.
USE = re.compile(r"""(?:@|snakemake[._])config\b(?:\[+(["'])([\w.-]+)\1\]|(?<=_config)\[(\w+)\])?|["']config["']""")
LOADS_MORE = re.compile(r"\b(?:source|include|child|render|knit|mod|eval|str|save|save\.image)\b|^\s*\. ", re.MULTILINE)
# Ways to the job that do not go by its plain name.
PASSED_ON = re.compile(r"[(,=]\s*snakemake\s*(?:[,);]|$)", re.MULTILINE)
REACHES_AROUND = re.compile(r"\b(?:snakemake\s+as|(?:from|import)\s+__main__|sys\.(?:path|modules)|locals)\b")


def reach_of(script: Script, is_wrapper: bool) -> list[Chain]:
    if not script.path.endswith(".py"):
        return reach_by_pattern(script.text)
    if len(script.files) > 1:
        return ALL
    return reach_in_python(script.text, None if script.files else script.path, is_wrapper)


def passes_job_on(script: Script) -> bool:
    """Whether code outside the script may get hold of the job."""
    if not script.path.endswith(".py"):
        return bool(LOADS_MORE.search(script.text))
    return len(script.files) > 1 or reach_in_python(script.text, None if script.files else script.path, False) is ALL


@lru_cache(maxsize=None)
def reach_by_pattern(text: str) -> list[Chain]:
    keys = [quoted or bare for _, quoted, bare in USE.findall(text)]
    if not all(keys) or LOADS_MORE.search(text) or PASSED_ON.search(text):
        return ALL
    return [(("key", ("constant", key)),) for key in keys]


@lru_cache(maxsize=None)
def reach_in_python(text: str, path: str | None, is_wrapper: bool) -> list[Chain]:
    try:
        accesses = Accesses(ast.parse(text), {"snakemake": JOB})
    except (SyntaxError, ValueError):  # it may be written for another Python
        return ALL
    uses = [*accesses.variables(), *accesses.fields()]
    if REACHES_AROUND.search(text) or any(name in REFLECTION for name, _ in uses):
        return ALL
    if path and imports_a_reader(accesses, os.path.dirname(path)):
        return ALL
    chains = [chain for name, chain in uses if name == "snakemake"]
    # Wrappers pass the whole job to their own library, which reads no configuration.
    passed_on = any(not chain or chain[0][0] != "attribute" or chain[0][1] == "__dict__" for chain in chains)
    if passed_on and (not is_wrapper or path or re.search(r"(?<!snakemake)\.config\b", text)):
        return ALL
    return [chain[1:] for chain in chains if chain[:1] == (("attribute", "config"),)]


def imports_a_reader(accesses: Accesses, folder: str) -> bool:
    """Whether the script imports a module beside it that may get hold of the job by itself."""
    modules = [
        getattr(node, "module", None) or alias.name
        for node in accesses.nodes if isinstance(node, (ast.Import, ast.ImportFrom)) for alias in node.names
    ]
    paths = [os.path.join(folder, module.partition(".")[0]) for module in modules]
    sources = [path + ".py" for path in paths if os.path.isfile(path + ".py")]
    return any(map(os.path.isdir, paths)) or any("snakemake" in read(source) for source in sources)
