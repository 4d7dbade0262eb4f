package dev.farflow.internal.listing;

import dev.farflow.internal.workflow.Uris;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Rewrites the paths in a job list that reach the workflow's folder by an absolute path or through {@code ..}, so that
 * each file has one name.
 */
public final class FolderSpellings {
    private final List<Path> spellings;

    public FolderSpellings(Path folder) {
        spellings = of(folder);
    }

    /** The folder's paths: first with symbolic links resolved, as tools see it, then as given if that differs. */
    public static List<Path> of(Path folder) {
        try {
            Path real = folder.toRealPath();
            return real.equals(folder) ? List.of(folder) : List.of(real, folder);
        } catch (IOException e) {
            return List.of(folder);
        }
    }

    public JobList applyTo(JobList listed) {
        List<ListedJob> jobs = listed.jobs().stream()
                .map(job -> new ListedJob(
                        relative(job.id()),
                        job.kind(),
                        job.script(),
                        relative(job.inputs()),
                        relative(job.helpers()),
                        relative(job.outputs()),
                        relative(job.after()),
                        job.settings(),
                        job.line(),
                        job.traits()))
                .toList();
        return new JobList(
                jobs,
                relative(listed.results()),
                relative(listed.needed()),
                listed.temporary(),
                relative(listed.satisfied()),
                listed.serial(),
                listed.remainder());
    }

    private List<String> relative(List<String> paths) {
        return paths.stream().map(this::relative).distinct().toList();
    }

    private String relative(String path) {
        if ((path.startsWith("/") || path.startsWith("../")) && !Uris.isUri(path)) {
            for (Path folder : spellings) {
                Path absolute = folder.resolve(path).normalize();
                if (!folder.startsWith(absolute) && (absolute.startsWith(folder) || path.startsWith("../"))) {
                    return folder.relativize(absolute) + (path.endsWith("/") ? "/" : "");
                }
            }
        }
        return path;
    }
}
