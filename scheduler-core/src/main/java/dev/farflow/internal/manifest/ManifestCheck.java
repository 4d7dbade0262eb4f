package dev.farflow.internal.manifest;

import dev.farflow.internal.journal.Digests;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.session.SiteStores;
import dev.farflow.internal.site.Node;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Finds what has changed of all that a manifest records. It changes nothing, and needs no lock.
 *
 * @param folder the workflow's
 * @param digests is told of each file that had to be read, so that a run which follows need not read it again
 */
public record ManifestCheck(Path folder, Map<String, String> environment, SiteStores stores, Digests digests) {
    /**
     * The paths of the inputs that have changed, or empty if anything else has. The cheap checks come first, and no input is
     * read for a workflow that may no longer name it.
     */
    public Optional<Set<String>> changedInputs(Manifest manifest) throws IOException, InterruptedException {
        Dependencies recorded = manifest.dependencies();
        boolean restIsSame = hold(recorded.files(), kind -> kind == FileFact.Kind.DEFINITION)
                && recorded.answers().entrySet().stream()
                        .allMatch(answer ->
                                answer.getKey().ask(folder, environment).equals(answer.getValue()))
                && recorded.absent().stream().noneMatch(new FolderIndex(folder)::has)
                && Places.of(recorded.files(), folder, manifest.summary().resultsLeft())
                        .equals(recorded.places())
                && hold(recorded.files(), kind -> kind != FileFact.Kind.DEFINITION && kind != FileFact.Kind.INPUT)
                && areStored(recorded.replicas());
        return restIsSame
                ? Optional.of(recorded.files().parallelStream()
                        .filter(file -> file.kind() == FileFact.Kind.INPUT && !file.holds(digests))
                        .map(FileFact::path)
                        .collect(Collectors.toSet()))
                : Optional.empty();
    }

    private boolean hold(List<FileFact> files, Predicate<FileFact.Kind> which) {
        return files.parallelStream().filter(file -> which.test(file.kind())).allMatch(file -> file.holds(digests));
    }

    private boolean areStored(List<String> replicas) throws IOException, InterruptedException {
        Set<String> missing = new HashSet<>(replicas);
        for (Node node : stores.platform().nodes()) {
            if (!missing.isEmpty()) {
                missing.removeIf(stores.ofNode(node, Rpc.StoreRequest.newBuilder())::containsSizes);
            }
        }
        return missing.isEmpty();
    }
}
