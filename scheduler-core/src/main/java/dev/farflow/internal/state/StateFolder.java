package dev.farflow.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.storage.Address;
import dev.farflow.internal.store.StoreBacking;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.UUID;
import java.util.stream.Stream;

/** The layout of {@code .farflow/}. Naming it creates nothing. */
public record StateFolder(Path path) {
    static final String USUAL_NAME = ".farflow";

    public StateFolder {
        path = path.toAbsolutePath().normalize();
    }

    /** The usual place, for the workflows in a folder. */
    public static StateFolder in(Path folder) {
        return new StateFolder(folder.resolve(USUAL_NAME));
    }

    public Path journal() {
        return path.resolve("journal.sqlite");
    }

    /** What the last successful run depended on. */
    public Path manifest() {
        return path.resolve("last-run.manifest");
    }

    /** The tasks of the workflow that the manifest is of. */
    public Path graphCache() {
        return path.resolve("last-run.graph");
    }

    public Path lock() {
        return path.resolve("lock");
    }

    /** Whether this user may look at the state, but not change it. */
    public boolean isReadOnly() {
        return Stream.of(path, lock(), journal()).anyMatch(part -> Files.exists(part) && !Files.isWritable(part));
    }

    /** Refuses another user's state, which would otherwise pass for none. */
    public StateFolder readable() {
        if ((Files.isDirectory(path) && !Files.isExecutable(path))
                || (Files.exists(journal()) && !Files.isReadable(journal()))) {
            throw new BadInputException("you have no permission to read the state in " + path
                    + ", which is private to its user; name a folder of your own with --state");
        }
        return this;
    }

    /** Where readers leave an {@link Enquiry} for a running coordinator. */
    public Path enquiries() {
        return path.resolve("enquiries");
    }

    /** All that belongs to the latest run, if that was detached. */
    public Path detached() {
        return path.resolve("detached");
    }

    /** What a detached run's coordinator needs. None starts once this is gone. */
    public Path detachedRun() {
        return detached().resolve("run.json.gz");
    }

    /** Whether anything is left of a detached run, which the next run has to see to. */
    public boolean hasDetachedRun() {
        return Files.exists(detachedRun()) || Files.exists(placement());
    }

    /** Exists while the journal that counts is at a remote site, and says where. */
    public Path placement() {
        return detached().resolve("placement.json");
    }

    /** Where {@code farflow cwl} has the results delivered, from which it makes the outputs. */
    public Path cwlResults() {
        return path.resolve("cwl");
    }

    public Path logs() {
        return path.resolve("logs");
    }

    /** Where a local node keeps its store. A scratch folder may serve many workflows, so each gets its own part. */
    public Path store(Site site, Node node) {
        String scratch = SiteStorage.of(site)
                .filter(Address::isMounted)
                .map(Address::path)
                .orElse(site.scratch());
        Path base = scratch == null ? path.resolve("nodes") : Path.of(scratch, scratchName());
        return base.resolve(site.name()).resolve(node.name());
    }

    /** The site's {@code storage} behind a local node's store, if it has one. */
    public StoreBacking backing(Site site, Node node) throws IOException {
        Address storage = SiteStorage.of(site).orElse(null);
        return storage == null
                ? new StoreBacking.None()
                : StoreBacking.in(
                        storage.resolve(storage.isMounted() ? scratchName() : scratchName(storageId()))
                                .resolve(site.name()),
                        site.nodes().get(0).index(),
                        site.nodes().stream().map(Node::name).toList(),
                        node.name());
    }

    /** The coordinator's copy of a view's layer. The name is the layer's path in the workflow, which begins with {@code .farflow/}. */
    public Path layer(String name) {
        return layers().resolve(name.substring(name.indexOf('/') + 1));
    }

    public Path layers() {
        return path.resolve("layers");
    }

    /** The copies of inputs that URIs name. */
    public Path downloads() {
        return path.resolve("downloads");
    }

    /** A journal that was copied with its project also lists the original's stores, which are not this folder's. */
    public boolean owns(Path store) {
        return store.startsWith(path) || store.resolve("../..").normalize().endsWith(scratchName());
    }

    /** Ends what is left of a detached run, so that its coordinator is not started again. The caller holds the lock. */
    public void forgetDetached() throws IOException {
        Files.deleteIfExists(detachedRun());
        if (Files.exists(detached())) {
            try (DirectoryStream<Path> entries = Files.newDirectoryStream(detached())) {
                entries.forEach(Trees::tidyAway);
            }
        }
    }

    /** The keys of a run on remote sites, from its start until it has dismissed its agents. */
    public Path keys() {
        return path.resolve("keys");
    }

    /** Gives this folder a random identity, which tells it from one of the same path on another machine. */
    public void christen() throws IOException {
        if (!Files.exists(identity())) {
            Files.writeString(identity(), UUID.randomUUID().toString());
        }
    }

    /** The name under which remote sites keep this folder's agents and stores. */
    public String remoteName() throws IOException {
        return Files.exists(lentName())
                ? Files.readString(lentName())
                : scratchName(Files.exists(identity()) ? Files.readString(identity()) : "");
    }

    /** In a remote site's copy of a state folder, this has the original's {@link #remoteName}. */
    public Path lentName() {
        return path.resolve("remote-name");
    }

    /**
     * Gives a new state folder a part of its own in a server that folders of the same path on other machines use too. One
     * that has run already goes by its path alone, since its outputs lie under that name.
     */
    public void claimStorageId() throws IOException {
        if (storageId().isEmpty()) {
            Files.writeString(storageIdFile(), UUID.randomUUID().toString());
            Files.setPosixFilePermissions(storageIdFile(), PosixFilePermissions.fromString("rw-------"));
        }
    }

    private String storageId() throws IOException {
        return Files.exists(storageIdFile()) ? Files.readString(storageIdFile()) : "";
    }

    private Path storageIdFile() {
        return path.resolve("storage-id");
    }

    private Path identity() {
        return path.resolve("identity");
    }

    private String scratchName() {
        return scratchName("");
    }

    private String scratchName(String prefix) {
        return "farflow-"
                + Hashing.sha256().hashString(prefix + path, UTF_8).toString().substring(0, 12);
    }
}
