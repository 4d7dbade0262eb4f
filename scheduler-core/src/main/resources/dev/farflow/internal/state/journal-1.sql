-- Format 1 of the journal. Times are milliseconds since 1970 on the coordinator's clock, and decide nothing.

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

-- Attempts that succeeded. One that repeats an earlier one, from the same inputs to the same outputs, replaces it.
CREATE TABLE executions (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    task TEXT NOT NULL,
    -- Tells apart tasks of one name in two workflows that share a folder: the first output's path, else the workflow's name.
    scope TEXT NOT NULL,
    -- 0 once the task has succeeded again with other inputs or outputs.
    current INTEGER NOT NULL,
    kind TEXT NOT NULL,
    script TEXT NOT NULL,
    -- NAME=VALUE lines, for people.
    variables TEXT NOT NULL,
    -- A hash of the script, variables, environment and file lists, and one of the inputs' contents.
    recipe TEXT NOT NULL,
    ingredients TEXT NOT NULL,
    site TEXT NOT NULL,
    node TEXT NOT NULL,
    ended INTEGER NOT NULL,
    seconds REAL NOT NULL
);
CREATE INDEX executions_by_task ON executions (task);

CREATE TABLE reads (
    execution INTEGER NOT NULL,
    path TEXT NOT NULL,
    digest TEXT NOT NULL,
    bytes INTEGER NOT NULL,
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

-- The tasks that failed in a run.
CREATE TABLE failures (run INTEGER NOT NULL, task TEXT, message TEXT NOT NULL);

-- The results that were put in the workflow's folder.
CREATE TABLE deliveries (path TEXT PRIMARY KEY, digest TEXT NOT NULL) WITHOUT ROWID;

-- What a user's file held when the file system last described it with this stamp.
CREATE TABLE digests (
    path TEXT PRIMARY KEY,
    stamp TEXT NOT NULL,
    digest TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    mode INTEGER NOT NULL
) WITHOUT ROWID;

-- Every store that a run has used. A path inside the state folder is relative to it.
CREATE TABLE stores (path TEXT PRIMARY KEY, site TEXT NOT NULL, node TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE measurements (
    workflow TEXT, kind TEXT, outputs INTEGER,
    -- 0 is the time, and n the size of the nth output.
    quantity INTEGER,
    count REAL, mean_input REAL, mean REAL, input_squares REAL, squares REAL, products REAL,
    PRIMARY KEY (workflow, kind, outputs, quantity)
) WITHOUT ROWID;

-- Filled only in the copy that a coordinator hands to another command: a row for each unfinished task, most urgent
-- first. The state is running, waiting or failed.
CREATE TABLE waits (task TEXT NOT NULL, state TEXT NOT NULL, reason TEXT NOT NULL);
