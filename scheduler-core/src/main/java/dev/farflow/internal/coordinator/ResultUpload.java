package dev.farflow.internal.coordinator;

import dev.farflow.internal.content.CachedDigest;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.journal.Digests;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.protocol.Messages;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.storage.Address;
import dev.farflow.internal.storage.FileInfo;
import dev.farflow.internal.storage.FileSystemAdapter;
import dev.farflow.internal.storage.Storages;
import dev.farflow.internal.transfer.Publisher;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Copies the results that have come home to the URI that the sites file names, if it names one. */
final class ResultUpload {
    private final Map<Address, Path> copies = new LinkedHashMap<>();
    private final @Nullable Address root;
    private final Path folder;

    /** Refuses a URI that cannot work, and contacts no server. */
    ResultUpload(Problem problem, RunSettings settings) {
        root = check(problem.platform());
        folder = settings.results();
        Workflow workflow = problem.workflow();
        problem.results().files().stream()
                .filter(problem.results()::comesHome)
                .map(workflow::path)
                .forEach(this::add);
    }

    /** Has a file in the workflow's folder uploaded. */
    void add(String path) {
        if (root != null) {
            copies.put(root.resolve(path), folder.resolve(path));
        }
    }

    /** Where the results are uploaded, or null for nowhere. */
    static @Nullable Address check(Platform platform) {
        String uri = platform.resultsUri();
        if (uri == null) {
            return null;
        }
        try {
            Address address = Address.parse(uri);
            Storages.of(address);
            return address;
        } catch (IllegalArgumentException | IOException e) {
            throw new BadInputException("results in the sites file cannot be used: " + e.getMessage());
        }
    }

    /** Skips a result that is there already, and replaces only what an earlier run uploaded. */
    void carryOut(Digests digests, Journal journal, BooleanSupplier cancelled) throws IOException {
        if (root == null) {
            return;
        }
        try {
            uploadChanges(Storages.of(root), digests, cancelled);
        } catch (IOException e) {
            throw new IOException(
                    "cannot upload the results to " + root + ": " + Trees.describe(e)
                            + "\nThey are in the workflow's folder, and the same command tries again.",
                    e);
        } finally {
            digests.save(journal);
            journal.commit();
        }
    }

    private void uploadChanges(FileSystemAdapter system, Digests digests, BooleanSupplier cancelled)
            throws IOException {
        Map<Address, FileInfo> before = system.describe(List.copyOf(copies.keySet()));
        for (Map.Entry<Address, Path> result : copies.entrySet()) {
            if (cancelled.getAsBoolean()) {
                throw new InterruptedIOException("interrupted");
            }
            Address address = result.getKey();
            String name = "uploaded " + address;
            Version version = digests.identifyWhole(result.getValue());
            CachedDigest known = digests.recall(name).orElse(CachedDigest.UNKNOWN);
            if (!known.equals(stamped(before.get(address), version))) {
                Wire.Destination destination = Wire.Destination.newBuilder()
                        .setPath(address.toString())
                        .addReplaces(known.version().digest())
                        .setKnown(Messages.outsideFile(name, known))
                        .build();
                Publisher.Published there = Publisher.publish(result.getValue(), version, destination);
                // Somebody else's file with the same content must not come to count as ours.
                if (there.written() || known.version().equals(version)) {
                    digests.learn(name, there.content());
                }
            }
        }
    }

    private static CachedDigest stamped(@Nullable FileInfo facts, Version version) {
        return new CachedDigest(facts == null ? "absent" : facts.stamp(), version);
    }
}
