"""Writes the reply that ListingScript reads, either the jobs or all that is refused, and ends the process."""
from __future__ import annotations

import json
import os
from typing import Any, NoReturn

REPLY = os.environ.pop("FARFLOW_REPLY")
SNAKEFILE = os.environ.pop("FARFLOW_FILE")
SCRATCH = os.path.dirname(REPLY)

# The text of each refusal so far, with its file and line.
refusals: dict[str, tuple[str, int]] = {}


class Refused(Exception):
    """Raised where a job cannot be listed. The text goes after the rule's name, and the other jobs are still tried."""


def reply(content: dict[str, Any]) -> NoReturn:
    with open(REPLY, "w") as file:
        json.dump(content, file)
    os._exit(0)  # snakemake would catch an exception, and report it as its own


def place_of(rule: Any) -> tuple[str, int]:
    source = str(rule.snakefile)
    line = int(rule.workflow.linemaps.get(source, {}).get(rule.lineno, 0))
    return source if "://" in source else os.path.relpath(source), line


def line_of(rule: Any) -> int:
    """The rule's line, or 0 if it is in another file than the Snakefile."""
    file, line = place_of(rule)
    return line if file == os.path.normpath(SNAKEFILE) else 0


def refuse(text: str, rule: Any = None) -> None:
    """Notes something that Farflow cannot run. The listing goes on, so that the user learns of everything at once."""
    refusals.setdefault(f"rule {rule.name} {text}" if rule else text, place_of(rule) if rule else ("", 0))


def stop_if_refused() -> None:
    ordered = sorted(refusals.items(), key=lambda refusal: refusal[1])
    if len(ordered) == 1 and ordered[0][1][0] in ("", os.path.normpath(SNAKEFILE)):
        reply({"refusal": ordered[0][0], "line": ordered[0][1][1]})
    lines = [f"{file}:{line}: {text}" if file else text for text, (file, line) in ordered]
    if lines:
        heading = [f"{len(lines)} things cannot be carried over:"] if len(lines) > 1 else []
        reply({"refusal": "\n  ".join([*heading, *lines])})
