package dev.farflow.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.station.Hosts;
import java.io.IOException;
import java.nio.file.Path;

/** The layout of {@code .farflow/}. Naming it creates nothing. */
public record StateFolder(Path path) {
    public StateFolder {
        path = path.toAbsolutePath().normalize();
    }

    /** The usual place, for the workflows in a folder. */
    public static StateFolder in(Path folder) {
        return new StateFolder(folder.resolve(".farflow"));
    }

    public Path journal() {
        return path.resolve("journal.sqlite");
    }

    Path enquiries() {
        return path.resolve("enquiries");
    }

    public Path logs() {
        return path.resolve("logs");
    }

    /** Where a local node keeps its store. A scratch folder may serve many workflows, so each gets its own part. */
    public Path store(Site site, Node node) {
        Path base = site.scratch() == null ? path.resolve("nodes") : Path.of(site.scratch(), scratchName());
        return base.resolve(site.name()).resolve(node.name());
    }

    /** A journal that was copied with its project also lists the original's stores, which are not this folder's. */
    public boolean owns(Path store) {
        return store.startsWith(path) || store.resolve("../..").normalize().endsWith(scratchName());
    }

    /** The keys of a run on remote sites, from its start until it has dismissed its agents. */
    public Path keys() {
        return path.resolve("keys");
    }

    /** Names this folder's things at remote sites, where two machines' folders of one path may meet. */
    public String remoteName() throws IOException {
        return scratchName(Hosts.ownName() + ":");
    }

    private String scratchName() {
        return scratchName("");
    }

    private String scratchName(String prefix) {
        return "farflow-"
                + Hashing.sha256().hashString(prefix + path, UTF_8).toString().substring(0, 12);
    }
}
