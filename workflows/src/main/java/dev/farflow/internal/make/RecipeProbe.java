package dev.farflow.internal.make;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import dev.farflow.internal.listing.ListRequest;
import dev.farflow.internal.workflow.Location;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Has make expand recipes. A dry run's own output will not do: it hides the {@code -} prefix, the shell and the
 * environment, and runs {@code +} lines. So a second makefile replaces each recipe by one that prints the original.
 */
final class RecipeProbe {
    /** Each printed field is a letter and a text between these two. */
    private static final String OPEN = "\u0001";

    private static final String CLOSE = "\u0002";
    private static final Pattern FIELD = Pattern.compile(OPEN + "(.)([^" + CLOSE + "]*)" + CLOSE);
    private static final Splitter WORDS = Splitter.onPattern("\\s+").omitEmptyStrings();

    /** Only a process can tell what make exports. Its shell is changed after the recipe has been expanded. */
    private static final String PRINT_ENVIRONMENT = "$(eval $$@: override SHELL := /bin/sh)"
            + "$(eval $$@: override .SHELLFLAGS := -c)+@printf '\\001E'; env -0; printf '\\002'";

    private static final Pattern SAME_FOR_ALL_TARGETS = Pattern.compile("export +\\w+ *(:=.*|[?+]?=[^$]*)");
    private static final Set<String> MAKES_OWN =
            Set.of("MAKEFLAGS", "GNUMAKEFLAGS", "MFLAGS", "MAKELEVEL", "MAKEFILE_LIST", "SHELL", "CURDIR", "PWD");

    private final ListRequest request;
    private final RuleBase base;
    private final StringBuilder makefile = new StringBuilder("""
            .RECIPEPREFIX :=
            # Recipes must not see this file's name, which differs on every listing.
            MAKEFILE_LIST := $(filter-out $(lastword $(MAKEFILE_LIST)),$(MAKEFILE_LIST))
            farflow.comma := ,
            define farflow.newline


            endef
            farflow.continued := \\$(farflow.newline)
            """);
    private final Map<String, String> variableOfLine = new HashMap<>();

    RecipeProbe(ListRequest request, RuleBase base) {
        this.request = request;
        this.base = base;
    }

    /** The recipes by target, in the order in which make would start them. */
    Map<String, ExpandedRecipe> expand(List<MakeRule> rules) {
        boolean exportsVary = exportsVary();
        Set<Location> sampled = new HashSet<>();
        for (MakeRule rule : rules) {
            if (!rule.recipe().isEmpty()) {
                replace(
                        rule,
                        sampled.add(rule.origin())
                                || exportsVary
                                || !rule.alsoMakes().isEmpty());
            }
        }
        try {
            Path file = Files.createTempFile("farflow-", ".mk");
            try {
                Files.writeString(file, makefile);
                return read(MakeCall.dryRun(request, "--file=" + file), exportsVary);
            } finally {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Whether one process for each rule is too few to learn the environments. */
    private boolean exportsVary() {
        for (String name : base.makefiles()) {
            try {
                if (new String(Files.readAllBytes(request.folder().resolve(name)), UTF_8)
                        .lines()
                        .filter(line -> line.contains("export") || line.contains(".EXPORT_ALL_VARIABLES"))
                        .anyMatch(line -> !SAME_FOR_ALL_TARGETS.matcher(line).matches())) {
                    return true;
                }
            } catch (IOException e) {
                return true;
            }
        }
        return false;
    }

    private void replace(MakeRule rule, boolean withEnvironment) {
        StringBuilder lines = new StringBuilder();
        for (String line : rule.recipe()) {
            lines.append(field('L', "$(" + variableOfLine.computeIfAbsent(line, this::define) + ")"));
        }
        makefile.append(escaped(rule.target())).append(rule.doubleColon() ? "::" : ":");
        if (rule.implicit()) {
            // With a recipe of its own, the target no longer gets what its pattern rule gave it.
            rule.prerequisites().forEach(name -> makefile.append(' ').append(escaped(name)));
            makefile.append(" |");
            rule.orderOnly().forEach(name -> makefile.append(' ').append(escaped(name)));
        }
        makefile.append("\n\t").append(field('T', "$@")).append(field('P', "$^"));
        makefile.append(field('S', "$(SHELL) $(.SHELLFLAGS)"));
        makefile.append(
                rule.stem().isEmpty()
                        ? lines
                        : "$(if $(foreach *," + rule.stem().replace("$", "$$").replace(",", "$(farflow.comma)") + ","
                                + lines + "),)");
        makefile.append(withEnvironment ? PRINT_ENVIRONMENT : "").append('\n');
    }

    private static String field(char letter, String text) {
        return "$(info " + OPEN + letter + text + CLOSE + ")";
    }

    private static String escaped(String name) {
        return name.replaceAll("[ #:%;]", "\\\\$0").replace("$", "$$").replace("=", "$(strip =)");
    }

    /** A definition joins continued lines, which a recipe does only inside a function call. */
    private String define(String line) {
        String name = "farflow.line" + variableOfLine.size();
        makefile.append("define ").append(name).append("\n\t");
        int depth = 0;
        for (int at = 0; at < line.length(); at++) {
            char next = line.charAt(at);
            if (depth == 0 && line.startsWith("\\\n", at)) {
                makefile.append("$(farflow.continued)");
                at++;
            } else if (depth == 0 && next == '$' && at + 1 < line.length()) {
                char after = line.charAt(++at);
                makefile.append(next).append(after);
                depth = after == '(' || after == '{' ? 1 : 0;
            } else {
                makefile.append(next);
                if (depth > 0) {
                    depth += next == '(' || next == '{' ? 1 : next == ')' || next == '}' ? -1 : 0;
                }
            }
        }
        makefile.append("\nendef\n");
        return name;
    }

    private Map<String, ExpandedRecipe> read(String printed, boolean exportsVary) {
        Set<String> defined = base.definedVariables();
        Map<String, ExpandedRecipe> recipes = new LinkedHashMap<>();
        Map<Location, Map<String, String>> samples = new HashMap<>();
        MakeRule rule = base.rule("");
        ExpandedRecipe recipe = new ExpandedRecipe(List.of(), List.of(), Map.of());
        for (Matcher field = FIELD.matcher(printed); field.find(); ) {
            String text = field.group(2);
            switch (field.group(1)) {
                case "T" -> {
                    rule = base.rule(text);
                    recipe = new ExpandedRecipe(new ArrayList<>(), new ArrayList<>(), new TreeMap<>());
                    recipes.put(text, recipe);
                }
                case "P" -> checkPrerequisites(rule, text);
                case "S" -> WORDS.split(text).forEach(recipe.shell()::add);
                case "L" -> recipe.lines().add(text);
                case "E" -> {
                    recipe.environment().putAll(exported(text, defined));
                    samples.putIfAbsent(rule.origin(), recipe.environment());
                }
                default -> throw rule.refusal("has a control character in its recipe");
            }
        }
        if (!exportsVary) {
            recipes.forEach((target, expanded) -> Map.copyOf(
                            samples.getOrDefault(base.rule(target).origin(), Map.of()))
                    .forEach(expanded.environment()::putIfAbsent));
        }
        return recipes;
    }

    private static Map<String, String> exported(String environment, Set<String> defined) {
        Map<String, String> exported = new TreeMap<>();
        for (String entry : Splitter.on('\0').split(environment)) {
            String name = entry.substring(0, Math.max(0, entry.indexOf('=')));
            if (defined.contains(name) && !MAKES_OWN.contains(name)) {
                exported.put(name, entry.substring(name.length() + 1));
            }
        }
        return exported;
    }

    /** The database was printed under a shell that does nothing, which a second expansion may have called. */
    private static void checkPrerequisites(MakeRule rule, String seen) {
        Set<String> known = WORDS.splitToStream(String.join(" ", rule.needs())).collect(Collectors.toSet());
        if (rule.alsoMakes().isEmpty() && !known.containsAll(WORDS.splitToList(seen))) {
            throw rule.refusal("has prerequisites that change from one reading to the next, as $$(shell) in a second"
                    + " expansion does; put them in a variable set with :=");
        }
    }
}
