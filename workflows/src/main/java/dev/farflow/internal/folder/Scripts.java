package dev.farflow.internal.folder;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.farflow.internal.workflow.Command;
import dev.farflow.internal.workflow.SourceEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the scripts that commands name, since much of what a job needs is named only there. Results are cached. */
public final class Scripts {
    /**
     * What was found in a script.
     *
     * @param paths its words that may name files
     * @param lists whether it seems to list a directory. Watching the job would not show this reliably, since Python
     *     and Ruby list directories to find modules
     * @param variables the user's environment variables that it refers to, written as {@code $A $B}
     * @param calls the other scripts that it names or imports
     */
    record Script(Set<String> paths, Set<String> globs, boolean lists, String variables, Set<String> calls) {}

    private static final Pattern LISTS = Pattern.compile("(?<![\\w.-])(?:find|du|tar|zip|rsync|tree|ls|dir\\()[ \"']"
            + "|\\b(?:cp|grep) +-\\w*[rRa]|\\b(?:os\\.walk|listdir|scandir|iterdir|opendir|readdir|FileList|list\\.files)\\b"
            + "|\\bDir[.\\[]|glob\\b");

    /** A wildcard next to a slash or an extension, and so not a multiplication. */
    private static final Pattern GLOB = Pattern.compile("/[\\w.-]*[*?]|[*?][\\w-]*[./][A-Za-z]");

    private static final Pattern IMPORT = Pattern.compile("(?m)^\\s*(?:from|import) +(\\w+)");

    private final Path folder;
    private final Predicate<String> isScript;
    private final Map<String, String> environment;
    private final Map<String, Script> known = new HashMap<>();

    Scripts(Path folder, Predicate<String> isScript) {
        this(folder, isScript, System.getenv());
    }

    private Scripts(Path folder, Predicate<String> isScript, Map<String, String> environment) {
        this.environment = environment;
        this.folder = folder;
        this.isScript = isScript;
    }

    /** A reader for Farflow's own format, in which only a task's declared files are read as scripts. */
    public static Scripts declaredIn(Path folder, Map<String, String> environment) {
        return new Scripts(folder, path -> false, environment);
    }

    /** The user's environment variables that the file refers to, written as {@code $A $B}. */
    public String variablesOf(String file) {
        return read(file).variables();
    }

    static Command inheriting(Command command, Stream<Script> scripts) {
        String variables = scripts.map(Script::variables).collect(Collectors.joining());
        return variables.isEmpty() ? command : command.inheriting(variables, System.getenv());
    }

    static boolean lists(String command, CommandText words) {
        return LISTS.matcher(command).find() || !words.globs().isEmpty();
    }

    /** The scripts among these words, and those that they name or import in turn. */
    List<Script> namedBy(Collection<String> words) {
        Set<String> seen = new LinkedHashSet<>();
        List<String> pending = new ArrayList<>(words.stream().filter(isScript).toList());
        while (!pending.isEmpty()) {
            String path = pending.remove(pending.size() - 1);
            if (seen.add(path)) {
                pending.addAll(read(path).calls());
            }
        }
        return seen.stream().map(this::read).toList();
    }

    private Script read(String path) {
        return known.computeIfAbsent(path, this::parse);
    }

    private Script parse(String path) {
        String text = text(path).replaceAll("(?m)^\\s*#.*", "");
        CommandText words = CommandText.of(text, folder.toString());
        String beside = path.substring(0, path.lastIndexOf('/') + 1);
        Set<String> globs =
                words.named().stream().filter(GLOB.asPredicate()).collect(Collectors.toCollection(LinkedHashSet::new));
        return new Script(
                words.named().stream()
                        .filter(word -> word.contains(".") || word.contains("/") || word.equals("git"))
                        .collect(Collectors.toCollection(LinkedHashSet::new)),
                globs,
                LISTS.matcher(text).find() || globs.stream().anyMatch(words.globs()::contains),
                Command.of("").inheriting(text, environment).inherited().keySet().stream()
                        .map(name -> " $" + name)
                        .collect(Collectors.joining()),
                Stream.concat(
                                words.named().stream(),
                                IMPORT.matcher(text).results().map(module -> beside + module.group(1) + ".py"))
                        .filter(isScript)
                        .collect(Collectors.toCollection(LinkedHashSet::new)));
    }

    /** The file's text, or empty if it is missing, large or binary. */
    private String text(String path) {
        try {
            Path file = folder.resolve(path);
            String text = Files.isRegularFile(file) && Files.size(file) <= SourceEntry.MOST_SCRIPT_BYTES
                    ? Files.readString(file, ISO_8859_1)
                    : "";
            return text.indexOf('\0') < 0 ? text : "";
        } catch (IOException e) {
            // The job that needs the file will report the error.
            return "";
        }
    }
}
