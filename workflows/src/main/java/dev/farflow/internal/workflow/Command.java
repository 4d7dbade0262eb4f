package dev.farflow.internal.workflow;

import com.google.common.collect.Maps;
import java.util.Collections;
import java.util.Map;

/**
 * What a task runs.
 *
 * @param script Bash, into which nothing is substituted
 * @param variables the parameters and {@code foreach} values: shell variables, not exported
 * @param environment exported variables
 * @param inherited variables that the script takes from the user's environment. They are exported unless a site sets
 *     its own, and may be secrets
 */
public record Command(
        String script,
        Map<String, String> variables,
        Map<String, String> environment,
        Map<String, String> inherited,
        Software software,
        Interpreter interpreter) {
    public Command(String script, Map<String, String> variables, Map<String, String> environment) {
        this(script, variables, environment, Map.of(), Software.NONE, Interpreter.BASH);
    }

    /** For a built-in interpreter. The script is what it is told, and what users see as the command. */
    public static Command of(Interpreter interpreter, String script) {
        return new Command(script, Map.of(), Map.of(), Map.of(), Software.NONE, interpreter);
    }

    public static Command of(String script) {
        return new Command(script, Map.of(), Map.of());
    }

    /**
     * Adds the user's environment variables that {@code text} refers to. The text is the script, or code that it runs.
     */
    public Command inheriting(String text, Map<String, String> callers) {
        Map<String, String> named = InheritedVariables.find(text, this, callers);
        named.putAll(inherited);
        return named.isEmpty()
                ? this
                : new Command(
                        script, variables, environment, Collections.unmodifiableMap(named), software, interpreter);
    }

    /**
     * The command with the variables of one {@code foreach} task. They replace inherited variables of the same names.
     */
    public Command with(Map<String, String> values) {
        return new Command(
                script,
                values,
                environment,
                inherited.isEmpty() ? inherited : Maps.filterKeys(inherited, name -> !values.containsKey(name)),
                software,
                interpreter);
    }

    public Command in(Software other) {
        return other.equals(software)
                ? this
                : new Command(script, variables, environment, inherited, other, interpreter);
    }
}
