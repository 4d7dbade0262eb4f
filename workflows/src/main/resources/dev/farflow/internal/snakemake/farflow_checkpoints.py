"""Finds the part of the DAG that is known before some checkpoints have run, and the outputs that the rest waits for.

A checkpoint counts as finished only if Farflow shows its outputs to this listing, never because the folder has them.
"""
from __future__ import annotations

import os
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, Callable, Iterable, Iterator

import farflow_files as files
import farflow_version as api
from farflow_files import enclosing, relative
from farflow_reply import refuse
from farflow_union import FINISHED


@dataclass
class Questions:
    """What one job's functions asked of checkpoints, and which paths they looked at once they had an answer."""

    finished: set[str] = field(default_factory=set)
    unfinished: set[str] = field(default_factory=set)
    looked_at: set[str] = field(default_factory=set)
    listed: set[str] = field(default_factory=set)
    missed: str | None = None


def key_of(rule: Any, wildcards: dict[str, Any] | None) -> tuple[Any, ...]:
    return rule.name, *sorted((name, str(value)) for name, value in (wildcards or {}).items())


def may_be_source(job: Any) -> bool:
    """Whether the job is left out if the folder has its outputs."""
    return bool(job.protected_output) or all(file.is_ancient for file in job.input)


class Checkpoints:
    """Answers checkpoints.NAME.get() while snakemake builds its DAG. Create it before the Snakefile is loaded."""

    def __init__(self) -> None:
        self.questions: dict[tuple[Any, ...], Questions] = defaultdict(Questions)
        self.current = Questions()
        self.expanding = False
        self.target_files: set[str] = set()
        api.decide_checkpoints(self.is_finished)
        files.watchers.append(self.note)
        rule, dag = api.find("Rule", ".rules"), api.find("DAG", ".dag")
        rule.expand_input = self.recording(rule.expand_input)
        if FINISHED:
            dag.check_directory_outputs = lambda _: None  # check_nesting names the remedy
            dag.file2jobs = self.keeping_members(dag.file2jobs)
        dag.__init__ = self.keeping_finished(dag.__init__)

    def of(self, job: Any) -> Questions:
        return self.questions[key_of(job.rule, job.wildcards_dict)]

    def attend(self, job: Any) -> Questions:
        """Adds the questions from now on, which its params and resources ask, to the job's."""
        self.current = self.of(job)
        return self.current

    def is_finished(self, outputs: list[str]) -> bool:
        """Only an input function must wait. Params that read a checkpoint's files are worked out on the node."""
        paths = set(map(relative, outputs))
        finished = all(enclosing(path, FINISHED) for path in paths) or not self.expanding
        (self.current.finished if finished else self.current.unfinished).update(paths)
        return finished

    def note(self, action: str, given: Any) -> None:
        if self.expanding and self.current.finished and action != "run":
            path = files.inside(given)
            if path is not None and not enclosing(path, FINISHED):
                (self.current.listed if action == "list" else self.current.looked_at).add(path)

    def recording(self, expand_input: Callable[..., Any]) -> Callable[..., Any]:
        def expand(rule: Any, wildcards: dict[str, Any] | None, **options: Any) -> Any:
            self.current = self.questions[key_of(rule, wildcards)] = Questions()
            self.expanding = True
            try:
                return expand_input(rule, wildcards, **options)
            except Exception as error:
                cause = error if isinstance(error, OSError) else error.__cause__ or error.__context__
                if not isinstance(cause, FileNotFoundError) or not self.current.looked_at:
                    raise
                # It may be an output of an earlier job, which can be asked for once the DAG shows that.
                self.current.missed = str(cause.filename)
                return api.lists.InputFiles(), {}, {}, False
            finally:
                self.expanding = False

        return expand

    @staticmethod
    def keeping_members(file2jobs: Callable[..., Any]) -> Callable[..., Any]:
        """A file in a finished checkpoint's directory needs no job, even if it fits some rule's output."""
        def find(dag: Any, file: str, *arguments: Any, **options: Any) -> Any:
            if enclosing(os.path.dirname(relative(file)), FINISHED) and os.path.exists(file):
                raise api.find("MissingRuleException", ".exceptions")(file)
            return file2jobs(dag, file, *arguments, **options)

        return find

    def keeping_finished(self, initialise: Callable[..., None]) -> Callable[..., None]:
        """Snakemake drops a finished checkpoint's job unless something names its output, so these become targets."""
        def keep(dag: Any, *arguments: Any, **options: Any) -> None:
            initialise(dag, *arguments, **options)
            self.target_files = set(map(relative, dag.targetfiles))
            dag.targetfiles = [*dag.targetfiles, *sorted(FINISHED - self.target_files)]

        return keep


class KnownDag:
    """The jobs that the targets need. `waiting` has those whose own inputs are unknown, with the outputs they await."""

    def __init__(self, dag: Any, checkpoints: Checkpoints) -> None:
        self.dag = dag
        self.checkpoints = checkpoints
        self.producers = {relative(file): job for job in dag.jobs for file in job.output}
        # Where two rules write one file, it is that of the rule which its readers got, as by ruleorder.
        self.producers.update(
            (relative(file), parent)
            for job in dag.jobs for parent, read in dag.dependencies[job].items() for file in read
            if relative(file) in self.producers
        )
        self.targets = {job for job in dag.targetjobs if not FINISHED or self.was_asked_for(job)}
        self.waiting: dict[Any, set[str]] = {}
        self.parents: dict[Any, set[Any]] = {}
        for _ in self.reach(self.targets, self.examine):
            pass
        children = defaultdict(list)
        for job, parents in self.parents.items():
            for parent in parents:
                children[parent].append(job)
        self.pending = set(self.reach(self.waiting, children.__getitem__))
        self.ready = self.parents.keys() - self.pending
        self.check_nesting()

    def check_nesting(self) -> None:
        for path, job in self.producers.items():
            directory = enclosing(os.path.dirname(path), self.producers)
            if directory and job in self.parents and self.producers[directory] is not job:
                refuse(f"writes into {directory}/, which is the output of rule {self.producers[directory].rule.name};"
                       " write into another directory", job.rule)

    def was_asked_for(self, job: Any) -> bool:
        made = map(relative, [*job.output, *job.log, job.benchmark or ""])
        return job.rule in self.dag.targetrules or not self.checkpoints.target_files.isdisjoint(made)

    @staticmethod
    def reach(starts: Iterable[Any], neighbours: Callable[[Any], Iterable[Any]]) -> Iterator[Any]:
        seen = set(starts)
        stack = list(seen)
        while stack:
            job = stack.pop()
            yield job
            new = set(neighbours(job)) - seen
            seen |= new
            stack += new

    def makers(self, paths: Iterable[str]) -> set[Any]:
        outputs = (enclosing(relative(path), self.producers) for path in paths)
        return {self.producers[output] for output in outputs if output}

    def parents_of(self, job: Any) -> set[Any]:
        members = (file for file in job.input if FINISHED and enclosing(relative(file), FINISHED))
        return {*self.dag.dependencies[job], *self.makers([*members, *self.checkpoints.of(job).finished])}

    def examine(self, job: Any) -> set[Any]:
        asked = self.checkpoints.of(job)
        unseen = self.unseen_outputs(asked)
        if unseen:
            # What its functions returned without those files is worthless.
            self.waiting[job], self.parents[job] = unseen, self.makers(asked.finished)
            return self.parents[job]
        if asked.missed:
            refuse(f"has an input function that reads {asked.missed}, which does not exist; if a checkpoint writes it,"
                   " declare it or its directory() as an output", job.rule)
        self.parents[job] = self.parents_of(job)
        awaited = {path for path in asked.unfinished if self.producers.get(path) in self.parents[job]}
        for path in asked.unfinished.intersection(map(relative, job.input)) - self.producers.keys():
            refuse(f"waits for the checkpoint that makes {path}, which cannot run since an input is missing; restore"
                   " that input, as the folder's old copy is not used", job.rule)
        if awaited:
            self.waiting[job] = awaited
        return self.parents[job]

    def unseen_outputs(self, asked: Questions) -> set[str]:
        """The outputs of jobs before the checkpoints that a function looked for. Under snakemake they would exist."""
        if not asked.looked_at and not asked.listed:
            return set()
        named = {enclosing(path, self.producers) for path in asked.looked_at | asked.listed}
        ancestors = self.reach(self.makers(asked.finished), self.parents_of)
        return {
            path for job in ancestors for path in map(relative, job.output)
            if path not in FINISHED and not (may_be_source(job) and os.path.exists(path))
            and (path in named or "" in asked.listed or enclosing(path, asked.listed))
        }

    def consulted(self) -> list[str]:
        """The paths outside finished outputs on which the DAG depends. That of a listed directory ends in a slash."""
        questions = [self.checkpoints.of(job) for job in self.parents]
        return sorted({path for asked in questions for path in [*asked.looked_at, *(at + "/" for at in asked.listed)]})
