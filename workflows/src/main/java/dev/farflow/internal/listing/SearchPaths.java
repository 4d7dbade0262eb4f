package dev.farflow.internal.listing;

import dev.farflow.internal.workflow.ShellText;
import java.util.Map;

/** A workflow that adds to a search path, such as {@code PATH}, means the node's own and not this machine's. */
public final class SearchPaths {
    private SearchPaths() {}

    /** Moves each such variable out of the job's environment, into a first line of its script. */
    public static ListedJob onTheNode(ListedJob job) {
        Map<String, String> environment = job.environment();
        StringBuilder exports = new StringBuilder();
        job.environment().forEach((name, value) -> {
            String ours = name.matches("\\w*PATH") ? System.getenv().getOrDefault(name, "") : "";
            int at = ours.isEmpty() ? -1 : (":" + value + ":").indexOf(":" + ours + ":");
            if (at >= 0) {
                environment.remove(name);
                exports.append("export " + name + "=" + ShellText.quoted(value.substring(0, at)) + "\"${" + name
                        + "-}\"" + ShellText.quoted(value.substring(at + ours.length())) + "\n");
            }
        });
        return exports.isEmpty() ? job : job.with(exports + job.script(), environment);
    }
}
