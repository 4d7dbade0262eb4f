package dev.farflow.internal.workflow;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The software in which a command runs. All of it is part of the task's identity.
 *
 * @param modules environment modules, in the order of loading
 */
public record Software(@Nullable Image container, @Nullable Conda conda, List<String> modules) {
    public static final Software NONE = new Software(null, null, List.of());

    /**
     * A container image.
     *
     * @param name a reference with its scheme, or a path. The task reads such a path like any other helper
     */
    public record Image(String name, Image.Form form) {
        public enum Form {
            /** In an OCI registry, from which every runtime can pull. */
            DOCKER,
            /** The same, but a site that cannot provide it runs the command without it. */
            DOCKER_HINT,
            /** At a URI that only Apptainer knows. */
            APPTAINER_URI,
            FILE,
            FOLDER
        }

        public boolean isPath() {
            return form == Image.Form.FILE || form == Image.Form.FOLDER;
        }
    }

    /**
     * A conda environment.
     *
     * @param text the packages, one to a line; the file's content; or the name
     * @param file the path of the file as the workflow has it, or empty
     */
    public record Conda(Conda.Form form, String text, String file) {
        public enum Form {
            PACKAGES,
            YAML_FILE,
            /** As `conda list --export` or `--explicit` writes it. */
            TEXT_FILE,
            /** An environment that the user has made at each site. */
            NAME
        }
    }

    /** Whether the container is only a hint. */
    public boolean mayDoWithoutContainer() {
        return container != null && container.form() == Image.Form.DOCKER_HINT;
    }

    public boolean isEmpty() {
        return container == null && conda == null && modules.isEmpty();
    }

    /** The part that a site fetches or builds once, before any task can use it. */
    public Software toInstall() {
        Image reference = container == null || container.isPath() ? null : container;
        return reference == null && conda == null ? NONE : new Software(reference, conda, List.of());
    }

    public Software withoutContainer() {
        return new Software(null, conda, modules);
    }
}
