"""Has snakemake build its DAG, and writes the jobs as JSON.

Arguments: NODE_CORES RESERVE_GPUS CORES PROFILE SOFTWARE [NAME=VALUE...] -- [TARGET...].
CORES, PROFILE and SOFTWARE may be empty.
"""
import os
import sys
import tempfile

from farflow_reply import SCRATCH, refuse, reply

try:
    import farflow_node as node
except SystemExit as unusable:
    refuse(str(unusable))

import snakemake
from farflow_code import is_own_file
from farflow_listing import Listing, Sites
from farflow_profile import Profile, default_profile
from farflow_software import Software
from snakemake.dag import DAG
from snakemake.persistence import Persistence
from snakemake.workflow import Workflow


def keep_state_elsewhere():
    """Keeps snakemake from creating .snakemake in the folder, and from reading what an earlier run left in it."""
    original = Persistence.__init__

    def initialise(*arguments, **options):
        os.chdir(tempfile.mkdtemp(dir=SCRATCH))
        original(*arguments, **options)
        os.chdir(node.HERE)

    Persistence.__init__ = initialise


def opened_above():
    """Returns a list that collects the files above the folder as they are opened. A node's view lacks them."""
    paths = []

    def audit(event, arguments):
        if event == "open" and isinstance(arguments[0], (str, os.PathLike)):
            path = os.fspath(arguments[0]).replace(node.HERE + "/", "", 1)
            if os.path.normpath(path).startswith("../") and not path.endswith(".pyc"):
                paths.append(path)

    sys.addaudithook(audit)
    return paths


def loaded_files(workflow, opened):
    """The workflow's own code and configuration files, relative to the folder."""
    modules = (getattr(module, "__file__", None) for module in list(sys.modules.values()))
    folders = tuple(os.path.dirname(os.path.abspath(file.get_path_or_uri())) for file in workflow.included)
    paths = [
        *(file.get_path_or_uri() for file in workflow.included), *workflow.configfiles, *opened,
        *(path for path in modules if is_own_file(path) and os.path.abspath(path).startswith(folders)),
    ]
    return sorted({os.path.relpath(path) for path in paths if os.path.isfile(path)})


def main(node_cores, reserve_gpus, cores, chosen_profile, software, *words):
    profile = Profile(chosen_profile)
    options = profile.options(cores, node_cores, list(words[: words.index("--")]))
    environment = dict(os.environ)
    tempfile.tempdir = SCRATCH
    keep_state_elsewhere()
    opened = opened_above()
    execute = Workflow.execute

    def loaded(workflow, *arguments, **keywords):
        for sub in workflow.subworkflows:
            refuse(f"subworkflow {sub.name} cannot be carried over; use `module`, or run it first")
        if os.getcwd() != node.HERE:
            refuse(f"loading leaves the folder, which cannot be carried over; put {os.getcwd()} into the rules' paths")
        return execute(workflow, *arguments, **keywords)

    def change_folder(_, folder):
        if os.path.abspath(folder) != node.HERE:
            refuse(f"workdir: {folder} cannot be carried over; put that folder into the rules' paths")

    def finish(dag):
        files = loaded_files(dag.workflow, opened)
        sites = Sites(int(cores or node_cores), reserve_gpus == "true", Software(software, profile))
        listing = Listing(dag, profile, options, files, environment, sites)
        if not chosen_profile and default_profile() and node.VERSION < (7, 29):
            listing.note(f"a profile is applied as from snakemake 7.29, though {snakemake.__version__} ignores it",
                         default_profile())
        reply(listing.content())

    Workflow.execute = loaded
    Workflow.workdir = change_folder
    # With --dag, snakemake prints the DAG as soon as it is complete, so that is where the listing takes over.
    DAG.__str__ = finish
    node.start(options, "--forceall", "--dag", *words[words.index("--") :])


main(*sys.argv[1:])
