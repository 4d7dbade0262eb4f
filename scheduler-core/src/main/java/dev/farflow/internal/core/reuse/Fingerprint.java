package dev.farflow.internal.core.reuse;

import com.google.common.base.Suppliers;
import dev.farflow.internal.content.ShortHash;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.graph.FileSpec;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.workflow.Software;
import dev.farflow.internal.workflow.Task;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Hashes of what decides a task's outputs. The journal stores them, so a change to how they are computed makes every
 * task run again, unless the journal's upgrade converts them. It does so for the hashes of earlier releases.
 */
public final class Fingerprint {
    /** Begins those of the {@link #variables} that describe the task's software. */
    public static final String SOFTWARE = "software ";

    /** Begins those that come from the caller's environment. */
    public static final String INHERITED = "inherit ";

    /** Ways in which Bash can read a variable without naming it. */
    private static final Pattern INDIRECTION =
            Pattern.compile("\\b(source|eval|declare|typeset|local|set|compgen)\\b|(^|[\\s;&|({])\\.\\s|\\$\\{!");

    private static final int OWNER_EXECUTE = 0100;
    private static final int USUAL_LENGTH = 256;

    /** All that counts of a file that a task reads. */
    public record Input(String path, String digest, boolean executable) {
        public static Input of(String path, Version version) {
            return new Input(path, version.digest(), (version.mode() & OWNER_EXECUTE) != 0);
        }
    }

    private Fingerprint() {}

    /** The hash of a task's command, the variables that it can see, and the names of its files. */
    public static String recipe(Task task) {
        StringBuilder text = new StringBuilder(USUAL_LENGTH);
        for (List<String> part :
                List.of(List.of(task.command().script()), variables(task), task.inputs(), task.outputs())) {
            part.forEach(item -> append(text, item));
            text.append(';');
        }
        return hash(text);
    }

    /** As sorted NAME=VALUE lines. A parameter that the command cannot read is left out, so changing it reruns nothing. */
    public static List<String> variables(Task task) {
        String script = task.command().script();
        List<String> lines = new ArrayList<>();
        if (!task.command().variables().isEmpty()) {
            Supplier<Boolean> seesAll =
                    Suppliers.memoize(() -> INDIRECTION.matcher(script).find());
            task.command().variables().forEach((name, value) -> {
                // A name in capitals may be exported already, and so reach any program.
                if (name.equals(name.toUpperCase(Locale.ROOT)) || script.contains(name) || seesAll.get()) {
                    lines.add(name + "=" + value);
                }
            });
        }
        task.command().environment().forEach((name, value) -> lines.add("export " + name + "=" + value));
        // A value from the caller's environment may be a secret.
        task.command()
                .inherited()
                .forEach((name, value) -> lines.add(INHERITED + name + "=sha256:" + hash(name + "=" + value)));
        if (script.contains("cores")) {
            lines.add("cores=" + task.demand().cores());
        }
        addSoftware(task.command().software(), lines);
        Collections.sort(lines);
        return lines;
    }

    /** An image that is a file or a folder is an input too, and so counts by its content. */
    private static void addSoftware(Software software, List<String> lines) {
        Software.Image image = software.container();
        Software.Conda conda = software.conda();
        if (image != null) {
            lines.add(SOFTWARE + "container=" + image.name());
        }
        if (conda != null) {
            lines.add(SOFTWARE + "conda="
                    + switch (conda.form()) {
                        case PACKAGES -> conda.text().replace('\n', ' ');
                        case YAML_FILE, TEXT_FILE -> "sha256:" + hash(conda.text());
                        case NAME -> "name:" + conda.text();
                    });
        }
        if (!software.modules().isEmpty()) {
            lines.add(SOFTWARE + "modules=" + String.join(" ", software.modules()));
        }
    }

    /**
     * The hash of a task's inputs, whose versions are given in the workflow's order. A view's source layers are left
     * out: only the sources that a job really read count, and those are checked separately.
     */
    public static String ingredients(TaskGraph graph, int task, List<Version> reads) {
        int[] files = graph.reads(task);
        List<Input> inputs = new ArrayList<>(reads.size());
        for (int i = 0; i < reads.size(); i++) {
            if (graph.file(files[i]).kind() != FileSpec.Kind.SOURCE_LAYER) {
                inputs.add(Input.of(graph.path(files[i]), reads.get(i)));
            }
        }
        return ingredients(inputs);
    }

    /** The hash of these inputs, whatever their order. */
    public static String ingredients(List<Input> inputs) {
        List<Input> sorted = new ArrayList<>(inputs);
        sorted.sort(Comparator.comparing(Input::path));
        StringBuilder text = new StringBuilder(USUAL_LENGTH);
        for (Input input : sorted) {
            append(text, input.path());
            append(text, input.digest());
            text.append(input.executable() ? 'x' : '-');
        }
        return hash(text);
    }

    /** The length keeps ("ab", "c") apart from ("a", "bc"). */
    private static void append(StringBuilder text, String item) {
        text.append(item.length()).append(':').append(item);
    }

    private static String hash(CharSequence text) {
        return ShortHash.ofChars(text.toString());
    }
}
