package dev.farflow.internal.make;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.farflow.internal.workflow.ShellText;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The commands of a recipe, and the Bash that runs them as make would: each in a shell of its own. */
record RecipeScript(List<String> shell, List<Step> steps) {
    private static final CharMatcher PREFIX = CharMatcher.anyOf("@-+ \t");
    private static final Pattern BOURNE_SHELL = Pattern.compile("(.*/)?(ba|da|k|z|a)?sh");
    private static final Pattern CALLS_MAKE =
            Pattern.compile("(?:^|[;&|(]|\\bthen |\\bdo )\\s*(?:[\\w/.-]*/)?g?make(?:\\s|$)");
    private static final Pattern QUOTED = Pattern.compile("'[^']*+'|\"[^\"]*+\"");

    record Step(String command, boolean mayFail) {}

    static RecipeScript of(MakeRule rule, ExpandedRecipe recipe, RuleBase base) {
        List<String> ignored = base.rule(".IGNORE").prerequisites();
        boolean ignore = base.declares(".IGNORE") && (ignored.isEmpty() || ignored.contains(rule.target()));
        List<Step> steps = new ArrayList<>();
        if (base.declares(".ONESHELL")) {
            boolean bourne = !recipe.shell().isEmpty()
                    && BOURNE_SHELL.matcher(recipe.shell().get(0)).matches();
            String whole = recipe.lines().stream()
                    .flatMap(line -> commands(line.substring(1)).stream())
                    .map(command -> bourne ? PREFIX.trimLeadingFrom(command) : command)
                    .collect(Collectors.joining("\n"));
            steps.add(new Step(
                    PREFIX.trimLeadingFrom(whole),
                    ignore || mayFail(recipe.lines().get(0))));
        } else {
            for (int i = 0; i < recipe.lines().size(); i++) {
                // A prefix written before a canned recipe holds for all of its commands.
                boolean all = ignore || mayFail(rule.recipe().get(i));
                for (String command : commands(recipe.lines().get(i))) {
                    steps.add(new Step(PREFIX.trimLeadingFrom(command), all || mayFail(command)));
                }
            }
        }
        steps.removeIf(step -> step.command().isBlank());
        return new RecipeScript(recipe.shell(), steps);
    }

    static boolean isContinued(String line) {
        return (line.length() - CharMatcher.is('\\').trimTrailingFrom(line).length()) % 2 == 1;
    }

    private static boolean mayFail(String line) {
        return line.substring(0, line.length() - PREFIX.trimLeadingFrom(line).length())
                .contains("-");
    }

    private static List<String> commands(String expanded) {
        List<String> commands = new ArrayList<>();
        StringBuilder command = new StringBuilder();
        for (String line : Splitter.on('\n').split(expanded)) {
            command.append(line);
            if (isContinued(line)) {
                command.append('\n');
            } else {
                commands.add(command.toString());
                command.setLength(0);
            }
        }
        if (!command.isEmpty()) {
            commands.add(command.toString());
        }
        return commands;
    }

    boolean callsMake() {
        return steps.stream()
                .anyMatch(step -> CALLS_MAKE
                        .matcher(QUOTED.matcher(step.command()).replaceAll("_"))
                        .find());
    }

    /** Whether some command is a mkdir of the directory. */
    boolean makesDirectory(String name) {
        return steps.stream().anyMatch(step -> ShellText.makesDirectory(step.command(), name));
    }

    /** Whether the commands do no more than make directories, and perhaps look first and say so. */
    boolean onlyMakesDirectories() {
        return steps.stream()
                .flatMap(step -> Splitter.onPattern("[;&|\n]")
                        .trimResults()
                        .omitEmptyStrings()
                        .splitToStream(step.command()))
                .allMatch(command -> command.matches("((if|then) )?(mkdir|install -d|test|\\[|echo) [^>`]*|fi|true"));
    }

    String bash() {
        String launch = shell.stream().map(ShellText::quoted).collect(Collectors.joining(" "));
        return steps.stream()
                .map(step -> launch + " " + ShellText.quoted(step.command()) + (step.mayFail() ? " || true\n" : "\n"))
                .collect(Collectors.joining());
    }
}
