package dev.farflow.internal.workflow;

/** A place in a file that a user wrote. Line 0 stands for the file as a whole. */
public record Location(String file, int line) {
    @Override
    public String toString() {
        return line > 0 ? file + ":" + line : file;
    }
}
