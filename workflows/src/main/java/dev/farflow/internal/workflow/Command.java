package dev.farflow.internal.workflow;

import java.util.Map;

/**
 * What a task runs.
 *
 * @param script Bash, into which nothing is substituted
 * @param variables the parameters and {@code foreach} values: shell variables, not exported
 * @param environment exported variables
 */
public record Command(String script, Map<String, String> variables, Map<String, String> environment) {
    public static Command of(String script) {
        return new Command(script, Map.of(), Map.of());
    }
}
