package dev.farflow.internal.workflow;

/** What carries out a {@link Command}. All but Bash are built into the agent. */
public enum Interpreter {
    BASH,
    /** Runs a CWL tool, which is the script as JSON. The agent writes its command line and collects its outputs. */
    CWL,
    /** Writes the {@link dev.farflow.internal.content.NameList} of the task's input. */
    LIST,
    /** Copies the task's input to its output. */
    FETCH,
    /** Makes files inside the task's input, a directory, into outputs of their own. */
    UNPACK,
    /** Cuts the task's input into its outputs, between records. */
    CUT,
    /** Counts the lines in one range of a file in HDFS, and copies the first few. */
    SCAN,
    /** Finds, from the scans of all ranges, where each piece begins and what it lacks. */
    ALIGN,
    /** Makes a range into a piece of whole records. */
    SPLICE,
    /** Joins the outputs of a split task's pieces. */
    JOIN;

    /** Whether the task costs less than moving its first input would, and so runs where that lies, not where a plan puts it. */
    public boolean staysWithInput() {
        return this == LIST || this == FETCH || this == UNPACK || this == CUT || this == SCAN || this == SPLICE;
    }
}
