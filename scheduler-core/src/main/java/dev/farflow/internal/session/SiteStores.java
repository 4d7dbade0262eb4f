package dev.farflow.internal.session;

import dev.farflow.internal.content.Piece;
import dev.farflow.internal.content.PieceReader;
import dev.farflow.internal.pattern.ConfinementRule;
import dev.farflow.internal.protocol.Messages;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.runtime.StoreAccess;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.transfer.PieceStream;
import dev.farflow.internal.transfer.SourceException;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Lists, cleans and reads the stores of a platform's sites, local and remote alike, without opening them. For a remote
 * node that has not joined, the login host answers with what it can see of the store.
 *
 * @param remoteSites has started or visited the remote sites that are asked
 */
public record SiteStores(Platform platform, StateFolder state, RemoteSites remoteSites) {
    /** A node's replicas, after the removals that the request names. */
    public Rpc.ReplicaList ofNode(Node node, Rpc.StoreRequest.Builder request)
            throws IOException, InterruptedException {
        return ask(node, node, request);
    }

    /** The same for the site's storage. It is empty if the site has none. */
    public Rpc.ReplicaList ofStorage(Site site, Rpc.StoreRequest.Builder request)
            throws IOException, InterruptedException {
        return site.storage() == null
                ? Rpc.ReplicaList.getDefaultInstance()
                : ask(site.nodes().get(0), null, request.setStorage(true));
    }

    /**
     * Removes a failed task's kept folder from the node of this name. Returns false if the site has no such node.
     * For a batch job that has ended, the login host removes what it sees.
     */
    public boolean removeFolder(Site site, String nodeName, String folder) throws IOException, InterruptedException {
        Node node = site.nodes().stream()
                .filter(one -> one.name().equals(nodeName))
                .findFirst()
                .orElse(null);
        if (node == null) {
            return false;
        }
        try {
            ask(node, node, Rpc.StoreRequest.newBuilder().addRemoveFolders(folder));
        } catch (IOException e) {
            if (!site.hasQueuedNodes()) {
                throw e;
            }
            ask(node, null, Rpc.StoreRequest.newBuilder().addRemoveFolders(folder));
        }
        return true;
    }

    private Rpc.ReplicaList ask(Node node, @Nullable Node callee, Rpc.StoreRequest.Builder request)
            throws IOException, InterruptedException {
        Site site = platform.site(node.site());
        return site.remote()
                ? remoteSites
                        .ask(site.index(), remoteSites.callTo(site, callee).setStore(request.setNode(node.index())))
                        .getReplicas()
                : local(site, node).removeAndList(request.build());
    }

    private StoreAccess local(Site site, Node node) throws IOException {
        return new StoreAccess(
                state.store(site, node),
                state.backing(site, node),
                site.index() == platform.home() ? ConfinementRule.NONE : site.confinement());
    }

    /**
     * Reads a file or a log as the node sees it. Nothing is verified. The reader throws a {@link BadInputException} if
     * the site will not let it go.
     */
    public PieceReader retrieve(Node node, Rpc.Retrieve.Builder request) throws IOException, InterruptedException {
        Site site = platform.site(node.site());
        Node callee = request.getStorage() || request.hasAddress() ? null : node;
        try {
            return decoded(
                    site.remote()
                            ? remoteSites.read(
                                    remoteSites.callTo(site, callee).setRetrieve(request.setNode(node.index())))
                            : local(site, node).retrieve(request.build()));
        } catch (SourceException e) {
            throw translate(e);
        }
    }

    private static PieceReader decoded(PieceStream stream) {
        return new PieceReader() {
            @Override
            public @Nullable Piece next() throws IOException {
                try {
                    Wire.Piece piece = stream.next();
                    return piece == null ? null : Messages.decode(piece);
                } catch (SourceException e) {
                    throw translate(e);
                } catch (InterruptedException e) {
                    Thread.currentThread().interrupt();
                    throw new CancellationException();
                }
            }

            @Override
            public void close() throws IOException {
                stream.close();
            }
        };
    }

    private static IOException translate(SourceException failure) {
        String cause = String.valueOf(failure.getMessage());
        if (failure.outcome() == Wire.TransferOutcome.FORBIDDEN) {
            throw new BadInputException(cause);
        }
        return new IOException(cause, failure);
    }
}
