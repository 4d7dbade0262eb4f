package dev.farflow.internal.format;

import dev.farflow.internal.folder.Scripts;
import dev.farflow.internal.workflow.Command;
import dev.farflow.internal.workflow.Software;
import dev.farflow.internal.workflow.SourceEntry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.Collectors;

/** All that our own format reads of the user's machine, besides the workflow file. A {@link HomeSnapshot} may stand for it,
 * and {@link Observations} may record it. */
final class Home {
    private final Path folder;
    private final FileTree files;
    private final Map<String, String> environment;
    private final boolean isHere;
    private final Memo memo;
    private final Scripts scripts;
    private final Optional<Observations> observations;
    private ExistingFiles.Seen seen = new ExistingFiles.Seen();

    Home(Path folder, ReadOptions options) {
        this(folder, options.snapshot().<FileTree>map(HomeSnapshot::folder).orElse(FileTree.local(folder)), options);
        // An open run takes the folder as it is at each addition.
        if (isHere && options.earlier().isEmpty()) {
            seen = memo.get("existing files", ExistingFiles.Seen.class, ExistingFiles.Seen::new);
        }
    }

    Home(Path folder, FileTree files, ReadOptions options) {
        this.folder = folder;
        observations = options.observations();
        this.files = observations.map(recorder -> recorder.watching(files)).orElse(files);
        environment = options.snapshot()
                .map(HomeSnapshot::environment)
                .or(() -> observations.map(Observations::environment))
                .orElseGet(System::getenv);
        isHere = options.snapshot().isEmpty();
        memo = options.memo();
        scripts = Scripts.declaredIn(folder, environment);
    }

    Path folder() {
        return folder;
    }

    /** What the run's earlier readings have found. */
    ExistingFiles.Seen seen() {
        return seen;
    }

    FileTree files() {
        return files;
    }

    Map<String, String> environment() {
        return environment;
    }

    /** What a leading {@code ~} stands for. */
    String userDirectory() {
        return environment.getOrDefault("HOME", System.getProperty("user.home"));
    }

    /** Where the file can be opened. */
    Path locate(String path) {
        if (!isHere) {
            throw HomeSnapshot.notSent(path);
        }
        observations.ifPresent(recorder -> recorder.opening(folder.resolve(path)));
        return folder.resolve(path);
    }

    boolean isDirectory(String path) {
        return memo.getLasting(
                "directory " + path,
                Boolean.class,
                () -> isHere
                        ? isDirectoryHere(path)
                        : files.list(PathText.parent(path))
                                .contains(path.substring(PathText.parent(path).length()) + "/"));
    }

    private boolean isDirectoryHere(String path) {
        boolean found = Files.isDirectory(folder.resolve(path));
        observations.ifPresent(recorder -> recorder.foundDirectory(path, found));
        return found;
    }

    /** The file as it was when the run first read it. */
    Software.Conda condaFile(String path, Function<Path, Software.Conda> parser) {
        return memo.getLasting("conda " + path, Software.Conda.class, () -> parser.apply(locate(path)));
    }

    /** Adds to the command the user's environment variables that these files refer to. */
    Command withVariablesOf(List<String> helpers, Command command) {
        String variables = helpers.stream().map(this::variablesOf).collect(Collectors.joining());
        return variables.isEmpty() ? command : command.inheriting(variables, environment);
    }

    private String variablesOf(String helper) {
        return memo.getLasting("script " + helper, String.class, () -> {
            if (isHere) {
                return variablesOfScript(helper);
            } else if (files.size(helper).isPresent()) {
                throw HomeSnapshot.notSent(helper);
            }
            return "";
        });
    }

    private String variablesOfScript(String helper) {
        if (helper.endsWith("/")) {
            return "";
        }
        OptionalLong bytes = files.size(helper);
        if (bytes.orElse(Long.MAX_VALUE) > SourceEntry.MOST_SCRIPT_BYTES) {
            observations.ifPresent(recorder -> recorder.foundSize(helper, bytes));
            return "";
        }
        observations.ifPresent(recorder -> recorder.opening(folder.resolve(helper)));
        return scripts.variablesOf(helper);
    }
}
