package dev.farflow.internal.snakemake;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Splitter;
import dev.farflow.internal.listing.JobList;
import dev.farflow.internal.listing.ListRequest;
import dev.farflow.internal.listing.Lister;
import dev.farflow.internal.listing.ListingScript;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.LargestNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * Lists a Snakefile's jobs. Parameters become its {@code --config}, except for those that set its cores, its profile and its software.
 */
public final class SnakemakeLister implements Lister {
    private static final String CORES = "snakemake.cores";
    private static final String PROFILE = "snakemake.profile";
    private static final String SOFTWARE = "snakemake.software";
    private static final ListingScript SCRIPT = new ListingScript(
            "snakemake",
            SnakemakeLister.class,
            List.of(
                    "list.py",
                    "farflow_bash.py",
                    "farflow_checks.py",
                    "farflow_code.py",
                    "farflow_commands.py",
                    "farflow_listing.py",
                    "farflow_node.py",
                    "farflow_profile.py",
                    "farflow_reply.py",
                    "farflow_settings.py",
                    "farflow_software.py",
                    "farflow_union.py"));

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
        Map<String, String> config = new TreeMap<>(request.params());
        String cores = config.getOrDefault(CORES, "");
        String profile = config.getOrDefault(PROFILE, "");
        String software = config.getOrDefault(SOFTWARE, "");
        config.remove(PROFILE);
        if (config.remove(SOFTWARE) != null && !software.matches("none|((conda|container|modules)(,|$))+")) {
            throw new BadInputException(
                    SOFTWARE + " must be none, or some of conda,container,modules, not '" + software + "'");
        }
        if (config.remove(CORES) != null && !cores.matches("[1-9][0-9]{0,5}")) {
            throw new BadInputException(CORES + " must be a whole number from 1 to 999999, not '" + cores + "'");
        }
        List<String> python = python(request);
        // With a fixed hash seed, a command that is built from a Python set is the same in every listing.
        return SCRIPT.run(request, Map.of("PYTHONHASHSEED", "0"), script -> {
            List<String> command = new ArrayList<>(python);
            LargestNode node = request.largestNode();
            command.addAll(List.of(
                    "-B",
                    script.toString(),
                    String.valueOf(node.cores()),
                    String.valueOf(node.gpus()),
                    cores,
                    profile,
                    software));
            config.forEach((name, value) -> command.add(name + "=" + value));
            command.add("--");
            command.addAll(request.targets());
            return command;
        });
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
