-- The journal, format 6. Times are milliseconds since 1970 on the coordinator's clock, and decide nothing.

-- Each start of a coordinator, with what it was asked to run. Only the highest epoch may write.
CREATE TABLE epochs (
    epoch INTEGER PRIMARY KEY,
    -- A start that ends before it has a plan leaves no row in `runs`, and the next start gets the same id.
    run INTEGER NOT NULL,
    workflow TEXT NOT NULL,
    -- Null for a run from before format 4.
    path TEXT,
    -- NAME=VALUE lines. `sites` is the absolute path of the sites file.
    settings TEXT NOT NULL,
    started INTEGER NOT NULL
);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    workflow TEXT NOT NULL,
    strategy TEXT NOT NULL,
    tasks INTEGER NOT NULL,
    started INTEGER NOT NULL,
    -- Both null until the run ends, and for good if it was killed.
    ended INTEGER,
    status TEXT
);

-- Why a run failed. The task is null for a failure of the run as a whole.
CREATE TABLE failures (run INTEGER NOT NULL, task TEXT, message TEXT NOT NULL);

-- Filled only in the copy that a coordinator hands to a reader: a row for each unfinished task, most urgent first.
-- The state is running, waiting or failed.
CREATE TABLE waits (task TEXT NOT NULL, state TEXT NOT NULL, reason TEXT NOT NULL);


-- Executions: what reuse and lineage rest on.

-- Attempts that succeeded. One with the same recipe, ingredients and outputs as an earlier one replaces it.
CREATE TABLE executions (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    task TEXT NOT NULL,
    -- Tells apart tasks of one name in two workflows that share a folder: the first output's path, else the workflow's name.
    scope TEXT NOT NULL,
    -- 0 once the task has succeeded again with other inputs or outputs.
    current INTEGER NOT NULL,
    kind TEXT NOT NULL,
    repeatable INTEGER NOT NULL,
    script TEXT NOT NULL,
    -- NAME=VALUE lines. An inherited variable has a digest in place of its value.
    variables TEXT NOT NULL,
    -- Hashes by the class Fingerprint. One that the upgrade could not yet convert begins with `old:`.
    recipe TEXT NOT NULL,
    ingredients TEXT NOT NULL,
    site TEXT NOT NULL,
    node TEXT NOT NULL,
    ended INTEGER NOT NULL,
    seconds REAL NOT NULL,
    -- Why it ran, in words. Empty if the task had not succeeded before, and null in rows from before format 6.
    reason TEXT,
    -- What its processes used. Each is null if it was not measured.
    cpu_millis INTEGER,
    peak_bytes INTEGER
);
CREATE INDEX executions_by_task ON executions (task);

CREATE TABLE reads (
    execution INTEGER NOT NULL,
    path TEXT NOT NULL,
    digest TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    -- Null if it is not known: for a source that a job read undeclared, and in some rows from before format 4.
    executable INTEGER,
    PRIMARY KEY (execution, path)
) WITHOUT ROWID;
CREATE INDEX reads_by_path ON reads (path);

CREATE TABLE writes (
    execution INTEGER NOT NULL,
    position INTEGER NOT NULL,
    path TEXT NOT NULL,
    digest TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    mode INTEGER NOT NULL,
    PRIMARY KEY (execution, position)
) WITHOUT ROWID;
CREATE INDEX writes_by_path ON writes (path);

-- The further sites at which an execution's task ran in the same run, with the same outputs.
CREATE TABLE repeats (
    execution INTEGER NOT NULL,
    site TEXT NOT NULL,
    node TEXT NOT NULL,
    ended INTEGER NOT NULL,
    seconds REAL NOT NULL,
    cpu_millis INTEGER,
    peak_bytes INTEGER
);
CREATE INDEX repeats_by_execution ON repeats (execution);

-- The user's scripts and programs that an execution called by absolute path, as its node had them. The digest is empty
-- for one that changed while it ran.
CREATE TABLE programs (
    execution INTEGER NOT NULL,
    path TEXT NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (execution, path)
) WITHOUT ROWID;

-- What a job of another tool's file read, listed and changed in its view of the folder.
CREATE TABLE views (
    execution INTEGER PRIMARY KEY,
    -- A ViewReport, as view.proto describes it.
    report BLOB NOT NULL,
    -- 1 once its changes have been made in the workflow's folder.
    applied INTEGER NOT NULL
);


-- What `status TASK` and `shell` need beyond the executions.

-- Why the latest run has started a task. A task that had not succeeded before gets no row.
CREATE TABLE reruns (task TEXT PRIMARY KEY, reason TEXT NOT NULL) WITHOUT ROWID;

-- The attempts that did not succeed, from each task's latest run.
CREATE TABLE task_failures (
    task TEXT NOT NULL,
    run INTEGER NOT NULL,
    -- 1 if Farflow stopped it, as when another task failed.
    stopped INTEGER NOT NULL,
    cause TEXT NOT NULL,
    -- The rest are as in `executions`.
    site TEXT NOT NULL,
    node TEXT NOT NULL,
    ended INTEGER NOT NULL,
    seconds REAL NOT NULL,
    reason TEXT NOT NULL,
    cpu_millis INTEGER,
    peak_bytes INTEGER
);
CREATE INDEX task_failures_by_task ON task_failures (task);

-- The folders of failed attempts that nodes have kept.
CREATE TABLE kept_folders (
    task TEXT NOT NULL,
    site TEXT NOT NULL,
    node TEXT NOT NULL,
    run INTEGER NOT NULL,
    -- Its name in the node's store.
    name TEXT NOT NULL,
    -- A remote node's host, and the folder's absolute path there. Both are empty for a local node.
    host TEXT NOT NULL,
    path TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    -- 1 if it holds files that may not leave its site.
    confined INTEGER NOT NULL,
    -- The site's patterns, by which that was judged.
    confinement TEXT NOT NULL,
    -- 1 if it lies on the disk of a batch job or a Pod, which the login host does not see.
    out_of_reach INTEGER NOT NULL,
    -- 0 once its task has succeeded or has failed on another node. The folder is then yet to be removed.
    current INTEGER NOT NULL,
    PRIMARY KEY (task, site, node)
) WITHOUT ROWID;


-- The user's folder and the stores.

-- The results that were put in the workflow's folder.
CREATE TABLE deliveries (path TEXT PRIMARY KEY, digest TEXT NOT NULL) WITHOUT ROWID;

-- The results that were published. A file at such a place may be replaced only if it has one of these digests.
CREATE TABLE publications (
    -- An absolute path at the site, or a URI to which the site wrote.
    address TEXT NOT NULL,
    site TEXT NOT NULL,
    digest TEXT NOT NULL,
    path TEXT NOT NULL,
    -- 0 from before the transfer starts until it is known to have ended well.
    done INTEGER NOT NULL,
    PRIMARY KEY (address, site, digest)
) WITHOUT ROWID;

-- While side files are being delivered: the size that each file had before jobs' lines were added to it.
CREATE TABLE appends (path TEXT PRIMARY KEY, bytes INTEGER NOT NULL) WITHOUT ROWID;

-- A cache: the version of a user's file, which holds while the file system describes it with this stamp.
CREATE TABLE digests (
    path TEXT PRIMARY KEY,
    stamp TEXT NOT NULL,
    digest TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    mode INTEGER NOT NULL
) WITHOUT ROWID;

-- Every local store that a run has used. A path inside the state folder is relative to it.
CREATE TABLE stores (path TEXT PRIMARY KEY, site TEXT NOT NULL, node TEXT NOT NULL) WITHOUT ROWID;

-- For the planner: how a kind of task's time and output sizes depend on its input size, as a least-squares fit.
CREATE TABLE measurements (
    workflow TEXT, kind TEXT, outputs INTEGER,
    -- 0 is the time, and n the size of the nth output.
    quantity INTEGER,
    count REAL, mean_input REAL, mean REAL, input_squares REAL, squares REAL, products REAL,
    PRIMARY KEY (workflow, kind, outputs, quantity)
) WITHOUT ROWID;


-- Details for reports, kept for the latest ten runs. No run reads them.

-- A run's nodes. The tables below name a node by its number.
CREATE TABLE nodes (
    run INTEGER NOT NULL,
    number INTEGER NOT NULL,
    site TEXT NOT NULL,
    name TEXT NOT NULL,
    slots INTEGER NOT NULL,
    PRIMARY KEY (run, number)
) WITHOUT ROWID;

-- Each direction between two sites.
CREATE TABLE links (
    run INTEGER NOT NULL,
    source TEXT NOT NULL,
    target TEXT NOT NULL,
    -- As the sites file declares it.
    bytes_per_second REAL NOT NULL,
    -- Predicted for the first plan.
    planned_bytes INTEGER NOT NULL,
    -- All file data as it was sent; null until the run ends.
    wire_bytes INTEGER,
    PRIMARY KEY (run, source, target)
) WITHOUT ROWID;

-- Transfers that reported their end.
CREATE TABLE transfers (
    run INTEGER NOT NULL,
    id INTEGER NOT NULL,
    -- fetch (from another node, to wherever); and by one node alone: load (into its store), deliver (into the folder),
    -- upload (to the site's storage) or publish.
    kind TEXT NOT NULL,
    path TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    source INTEGER NOT NULL,
    target INTEGER NOT NULL,
    started INTEGER NOT NULL,
    ended INTEGER NOT NULL,
    -- verified, or what went wrong.
    outcome TEXT NOT NULL,
    PRIMARY KEY (run, id)
) WITHOUT ROWID;

-- Attempts that reported anything but success.
CREATE TABLE failed_attempts (
    run INTEGER NOT NULL,
    task TEXT NOT NULL,
    kind TEXT NOT NULL,
    node INTEGER NOT NULL,
    ended INTEGER NOT NULL,
    seconds REAL NOT NULL,
    outcome TEXT NOT NULL,
    cause TEXT NOT NULL,
    log_tail TEXT NOT NULL
);

-- What a task waited for, where `reads` does not say: the parent that it was last to wait for through `after`, with a
-- null path; and each input of a task whose attempt failed, with a null parent if no task makes it.
CREATE TABLE prerequisites (run INTEGER NOT NULL, task TEXT NOT NULL, parent TEXT, path TEXT);

-- The tasks that had neither succeeded nor failed when their run ended.
CREATE TABLE skipped (
    run INTEGER NOT NULL,
    task TEXT NOT NULL,
    -- A failed task that it depends on. Null if it was only unfinished.
    blocked_by TEXT
);

-- A run's totals, under the names that `run --json` gives them where it has them.
CREATE TABLE totals (run INTEGER NOT NULL, name TEXT NOT NULL, value REAL NOT NULL, PRIMARY KEY (run, name)) WITHOUT ROWID;
