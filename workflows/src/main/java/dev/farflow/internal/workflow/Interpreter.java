package dev.farflow.internal.workflow;

/** What carries out a {@link Command}. All but Bash are built into the agent. */
public enum Interpreter {
    BASH,
    /** Writes the {@link dev.farflow.internal.content.NameList} of the task's input. */
    LIST,
    /** Copies the task's input to its output. */
    FETCH,
    /** Makes files inside the task's input, a directory, into outputs of their own. */
    UNPACK;

    /** Whether the task is brief whatever its input's size, and so runs where that lies, not where a plan puts it. */
    public boolean staysWithInput() {
        return this == LIST || this == FETCH || this == UNPACK;
    }
}
