-- Format 2 adds what a report shows. No run reads these tables, and all but `copies` hold only the latest runs.

-- A run's platform. The other tables name a node by its number here.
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
    -- fetch (from a node), load (the user's file into a store) or deliver (a result into the folder).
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
CREATE TABLE setbacks (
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

-- A run's totals, under the names that `run --json` gives them where it has them.
CREATE TABLE figures (run INTEGER NOT NULL, name TEXT NOT NULL, value REAL NOT NULL, PRIMARY KEY (run, name)) WITHOUT ROWID;

-- Where else an execution's task ran in the same run, with the same outputs. These last as long as the execution.
CREATE TABLE copies (
    execution INTEGER NOT NULL,
    site TEXT NOT NULL,
    node TEXT NOT NULL,
    ended INTEGER NOT NULL,
    seconds REAL NOT NULL
);
CREATE INDEX copies_by_execution ON copies (execution);
