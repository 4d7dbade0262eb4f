package dev.farflow.internal.site;

import dev.farflow.internal.workflow.Software;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a site provides the software that tasks name.
 *
 * @param folder where it keeps fetched images and built environments; null for the default
 * @param containers the runtime that the sites file chooses; null for the first that is found
 * @param programs those of {@link #PROGRAMS} that it has. Until it has been asked, it is taken to have all
 */
public record SiteSoftware(
        @Nullable String folder, @Nullable String containers, Set<String> programs) {
    /** In order of preference. */
    static final List<String> RUNTIMES = List.of("apptainer", "singularity", "podman", "docker");

    private static final List<String> CONDAS = List.of("micromamba", "mamba", "conda");
    private static final String MODULE = "module";

    public static final List<String> PROGRAMS =
            Stream.of(RUNTIMES, CONDAS, List.of(MODULE)).flatMap(List::stream).toList();
    public static final SiteSoftware DEFAULT = new SiteSoftware(null, null, Set.copyOf(PROGRAMS));

    public SiteSoftware withPrograms(Set<String> found) {
        return new SiteSoftware(folder, containers, found);
    }

    /** One that the sites file names is trusted, since a login host may lack what its nodes have. */
    public Optional<String> runtimeFor(Software.Image image) {
        return runtimesFor(image).stream()
                .filter(runtime -> containers == null ? programs.contains(runtime) : containers.equals(runtime))
                .findFirst();
    }

    private static List<String> runtimesFor(Software.Image image) {
        return switch (image.form()) {
            case DOCKER, DOCKER_HINT -> RUNTIMES;
            case FOLDER -> RUNTIMES.subList(0, 3);
            case FILE, APPTAINER_URI -> RUNTIMES.subList(0, 2);
        };
    }

    public Optional<String> conda() {
        return CONDAS.stream().filter(programs::contains).findFirst();
    }

    /** What the site would need for this software and lacks, worded to follow "needs". */
    public Optional<String> lacks(Software software) {
        Software.Image image = software.container();
        if (image != null && runtimeFor(image).isEmpty()) {
            return Optional.of(String.join(" or ", runtimesFor(image)) + " for its container");
        } else if (software.conda() != null && conda().isEmpty()) {
            return Optional.of(String.join(" or ", CONDAS) + " for its conda environment");
        }
        return software.modules().isEmpty() || programs.contains(MODULE)
                ? Optional.empty()
                : Optional.of("the module command for its modules");
    }
}
