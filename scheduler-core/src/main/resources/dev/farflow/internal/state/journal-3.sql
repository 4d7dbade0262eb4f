-- Format 3 lists the executions of tasks that were marked repeatable, so that an exported trace can say so.
CREATE TABLE repeatables (execution INTEGER PRIMARY KEY);
