package dev.farflow.internal.snakemake;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Splitter;
import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.listing.JobList;
import dev.farflow.internal.listing.ListRequest;
import dev.farflow.internal.listing.ListedJob;
import dev.farflow.internal.listing.Lister;
import dev.farflow.internal.listing.ListingScript;
import dev.farflow.internal.listing.SatisfiedJobs;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.LargestNode;
import dev.farflow.internal.workflow.ShellText;
import dev.farflow.internal.workflow.Uris;
import dev.farflow.internal.workflow.Workflow;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Lists a Snakefile's jobs. Parameters become its {@code --config}, except for the {@link #SETTINGS}. */
public final class SnakemakeLister implements Lister {
    private static final String PREFIX = "snakemake.";
    private static final String CORES = PREFIX + "cores";
    private static final String SOFTWARE = PREFIX + "software";
    private static final List<String> SETTINGS =
            List.of(CORES, SOFTWARE, PREFIX + "profile", PREFIX + "configfile", PREFIX + "wrapper-prefix");
    private static final ListingScript SCRIPT = new ListingScript(
            "snakemake",
            SnakemakeLister.class,
            List.of(
                    "list.py",
                    "farflow_access.py",
                    "farflow_bash.py",
                    "farflow_checkpoints.py",
                    "farflow_checks.py",
                    "farflow_code.py",
                    "farflow_commands.py",
                    "farflow_config.py",
                    "farflow_files.py",
                    "farflow_listing.py",
                    "farflow_loading.py",
                    "farflow_node.py",
                    "farflow_portable.py",
                    "farflow_profile.py",
                    "farflow_reply.py",
                    "farflow_settings.py",
                    "farflow_software.py",
                    "farflow_sources.py",
                    "farflow_storage.py",
                    "farflow_union.py",
                    "farflow_version.py"));

    @Override
    public String format() {
        return "snakemake";
    }

    @Override
    public boolean recognises(Path file) {
        String name = String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
        return name.equals("snakefile") || name.endsWith(".smk");
    }

    @Override
    public JobList list(ListRequest request) {
        request.params().forEach(SnakemakeLister::check);
        List<String> python = python(request);
        // With a fixed hash seed, a command that is built from a Python set is the same in every listing.
        JobList listed = SCRIPT.run(request, Map.of("PYTHONHASHSEED", "0"), script -> {
            List<String> command = new ArrayList<>(python);
            LargestNode node = request.largestNode();
            command.addAll(List.of("-B", script.toString(), String.valueOf(node.cores()), String.valueOf(node.gpus())));
            new TreeMap<>(request.params()).forEach((name, value) -> command.add(name + "=" + value));
            command.add("--");
            command.addAll(request.targets());
            return command;
        });
        if (listed.jobs().isEmpty()) {
            request.warnings().accept(request.location() + ": the targets need no job");
            return SatisfiedJobs.nothingToDo();
        }
        return listed.withJobs(
                listed.jobs().stream().map(SnakemakeLister::withStagedPaths).toList());
    }

    private static void check(String name, String value) {
        if (name.startsWith(PREFIX) && !SETTINGS.contains(name)) {
            throw new BadInputException(
                    "there is no setting " + Spelling.quote(name) + Spelling.suggest(name, SETTINGS));
        } else if (name.equals(SOFTWARE) && !value.matches("none|((conda|container|modules)(,|$))+")) {
            throw new BadInputException(
                    SOFTWARE + " must be none, or some of conda,container,modules, not '" + value + "'");
        } else if (name.equals(CORES) && !value.matches("[1-9][0-9]{0,5}")) {
            throw new BadInputException(CORES + " must be a whole number from 1 to 999999, not '" + value + "'");
        }
    }

    /** Tells the job's script where the node puts the inputs that are URIs. */
    private static ListedJob withStagedPaths(ListedJob job) {
        String staged = job.inputs().stream()
                .filter(Uris::isUri)
                .map(uri -> ShellText.quoted(Workflow.stagedPath(uri)))
                .collect(Collectors.joining(" "));
        return staged.isEmpty()
                ? job
                : job.with("__farflow_staged=(" + staged + ")\n" + job.script(), job.environment());
    }

    /** The Python from snakemake's own {@code #!} line. The first one on the PATH may lack snakemake's library. */
    private static List<String> python(ListRequest request) {
        Path launcher = Splitter.on(':')
                .splitToStream(System.getenv().getOrDefault("PATH", ""))
                .map(folder -> Path.of(folder, "snakemake"))
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst()
                .orElseThrow(() -> new BadInputException(
                        request.location(),
                        "reading this file needs snakemake, which is not on the PATH; install the package snakemake"));
        try (BufferedReader reader = Files.newBufferedReader(launcher, ISO_8859_1)) {
            String line = reader.readLine();
            if (line == null || !line.startsWith("#!") || !line.contains("python")) {
                throw new BadInputException(
                        request.location(),
                        "the first line of " + launcher + " names no Python; put the folder of the real snakemake"
                                + " script first on the PATH");
            }
            return Splitter.on(' ')
                    .omitEmptyStrings()
                    .splitToList(line.substring(2).strip());
        } catch (IOException e) {
            throw new BadInputException(request.location(), "cannot read " + launcher + ": " + e.getMessage());
        }
    }
}
