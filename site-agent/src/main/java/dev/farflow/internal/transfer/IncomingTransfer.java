package dev.farflow.internal.transfer;

import dev.farflow.internal.content.CachedDigest;
import dev.farflow.internal.content.Piece;
import dev.farflow.internal.content.TreeWriter;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.protocol.Messages;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.storage.Address;
import dev.farflow.internal.storage.Storages;
import dev.farflow.internal.store.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One transfer, at its receiving end. {@link #run} blocks; any thread may stop it. */
public final class IncomingTransfer {
    private final Wire.Transfer order;
    private final Store store;
    private final Peers peers;
    private final Consumer<Wire.OutsideFile> onPublished;
    private final Map<Wire.Route.Kind, Long> bytesByRoute = new EnumMap<>(Wire.Route.Kind.class);
    private @Nullable Thread receiver;
    private volatile boolean stopped;

    /** The consumer is told of a file that has been published. */
    public IncomingTransfer(Wire.Transfer order, Store store, Peers peers, Consumer<Wire.OutsideFile> onPublished) {
        this.onPublished = onPublished;
        this.order = order;
        this.store = store;
        this.peers = peers;
    }

    public Wire.TransferEnded run() {
        Wire.TransferEnded.Builder report = Wire.TransferEnded.newBuilder().setId(order.getId());
        try {
            report.setCause(transfer()).setOutcome(Wire.TransferOutcome.VERIFIED);
        } catch (SourceException e) {
            report.setOutcome(e.outcome()).setCause(String.valueOf(e.getMessage()));
        } catch (TreeWriter.MalformedTreeException e) {
            report.setOutcome(Wire.TransferOutcome.CORRUPT).setCause(Trees.describe(e));
        } catch (OccupiedException e) {
            report.setOutcome(Wire.TransferOutcome.FORBIDDEN).setCause(Trees.describe(e));
        } catch (IOException e) {
            report.setOutcome(Wire.TransferOutcome.CANNOT_WRITE).setCause(Trees.describe(e));
        } catch (InterruptedException e) {
            report.setOutcome(Wire.TransferOutcome.ABANDONED);
        }
        if (stopped && report.getOutcome() != Wire.TransferOutcome.VERIFIED) {
            report.setOutcome(Wire.TransferOutcome.ABANDONED);
        }
        bytesByRoute.forEach((route, bytes) ->
                report.addReceived(Wire.RouteBytes.newBuilder().setRoute(route).setBytes(bytes)));
        return report.build();
    }

    /** Returns a remark for the user, which is usually empty. */
    private String transfer() throws IOException, SourceException, InterruptedException {
        if (order.hasDestination()) {
            return Address.isUri(order.getDestination().getPath()) ? publishAtUri() : deliver();
        } else if (order.getToStorage()) {
            if (!store.upload(order.getFile())) {
                throw lost();
            }
        } else if (order.getFromStorage() || order.hasFromStore()) {
            if (!order.hasFromStore() || !store.linkFrom(order.getFromStore(), order.getFile())) {
                restore();
            }
        } else if (order.hasFromPeer() && !order.getWideArea() && !order.getPeersOriginal()) {
            fetchWithinSite();
        } else {
            fetch(order);
        }
        return "";
    }

    private void restore() throws IOException, SourceException {
        if (!store.restore(order.getFile())) {
            throw store.mayBeInStorage(order.getFile())
                    ? new SourceException(
                            Wire.TransferOutcome.UNREACHABLE, "the site's storage did not give an intact replica")
                    : new SourceException(
                            Wire.TransferOutcome.SOURCE_LACKS_IT, "the site's storage has no intact replica");
        }
    }

    private void fetchWithinSite() throws IOException, SourceException, InterruptedException {
        if (store.linkFrom(order.getFromPeer(), order.getFile())) {
            return;
        }
        if (store.hasRemoteStorage()) {
            try {
                // The peer gets one try. If that fails, the storage is tried before the peer is waited for.
                fetch(order.toBuilder().clearPatienceMillis().build());
                return;
            } catch (SourceException e) {
                if (store.restore(order.getFile())) {
                    return;
                } else if (e.outcome() != Wire.TransferOutcome.UNREACHABLE) {
                    throw e;
                }
            }
        }
        fetch(order);
    }

    private void fetch(Wire.Transfer transfer) throws IOException, SourceException, InterruptedException {
        Path partial = store.newScratchPath();
        try {
            Optional<String> descent = receive(transfer, partial);
            store.put(order.getFile(), partial, descent);
        } finally {
            Trees.delete(partial);
        }
    }

    private String deliver() throws IOException, SourceException, InterruptedException {
        Wire.Destination destination = order.getDestination();
        Delivery delivery = new Delivery(
                order.getFile(),
                destination,
                destination.getPublish() ? store.root().toString() : "");
        Path partial = delivery.prepare();
        try {
            receive(order, partial);
            Delivery.sync(partial);
            Optional<Path> setAside = completeUnlessStopped(delivery, partial);
            if (destination.getPublish()) {
                published(CachedDigest.known(Path.of(destination.getPath()), Messages.version(order.getFile())));
            }
            return setAside.map(aside -> order.getFile().getPath()
                            + " had been edited, or was never delivered by a recorded run; what was there is now "
                            + aside)
                    .orElse("");
        } finally {
            Trees.delete(partial);
        }
    }

    private String publishAtUri() throws IOException, SourceException, InterruptedException {
        Wire.File file = order.getFile();
        Path copy = store.newScratchPath();
        try {
            Optional<String> descent = order.hasFromPeer()
                    ? receive(order, copy)
                    : store.confined().descent(file);
            if (descent.isPresent()
                    && !store.policy()
                            .includes(Address.parse(order.getDestination().getPath()))) {
                throw SourceException.confined(file, descent.get());
            }
            Path tree = order.hasFromPeer() ? copy : store.find(file).orElseThrow(IncomingTransfer::lost);
            setReceiver(Thread.currentThread());
            if (stopped) {
                throw new InterruptedException();
            }
            Publisher.Published there = Publisher.publish(tree, Messages.version(file), order.getDestination());
            setReceiver(null);
            // A task may have written to the replica meanwhile, through its link.
            if (there.written() && !order.hasFromPeer() && store.find(file).isEmpty()) {
                Address spoiled = Address.parse(order.getDestination().getPath());
                Storages.of(spoiled).delete(spoiled);
                throw lost();
            }
            published(there.content());
            return "";
        } finally {
            setReceiver(null);
            Trees.delete(copy);
        }
    }

    private void published(CachedDigest there) {
        onPublished.accept(Messages.outsideFile(order.getDestination().getPath(), there));
    }

    private static SourceException lost() {
        return new SourceException(Wire.TransferOutcome.SOURCE_LACKS_IT, "the replica was lost");
    }

    /** Once {@link #stop} has returned, another node may deliver a newer version, which this must not replace. */
    private synchronized Optional<Path> completeUnlessStopped(Delivery delivery, Path partial)
            throws IOException, InterruptedException {
        if (stopped) {
            throw new InterruptedException();
        }
        return delivery.complete(partial);
    }

    private void verify(Version arrived) throws SourceException {
        if (!arrived.equals(Messages.version(order.getFile()))) {
            throw new SourceException(
                    order.hasFromOriginal() ? Wire.TransferOutcome.SOURCE_LACKS_IT : Wire.TransferOutcome.CORRUPT,
                    "what arrived does not have the expected size and digest");
        }
    }

    /** Returns the file's descent, if it is confined. */
    private Optional<String> receive(Wire.Transfer transfer, Path partial)
            throws IOException, SourceException, InterruptedException {
        try (Source source = open(transfer);
                TreeWriter writer = new TreeWriter(partial)) {
            setReceiver(Thread.currentThread());
            long receivedBytes = 0;
            while (receivedBytes <= order.getFile().getBytes()) {
                if (stopped) {
                    throw new InterruptedException();
                }
                Piece piece = source.next();
                if (piece == null) {
                    break;
                }
                receivedBytes += piece.data().length;
                writer.write(piece);
            }
            verify(writer.finish());
            return source.confinedBy();
        } finally {
            setReceiver(null);
        }
    }

    private Source open(Wire.Transfer transfer) throws SourceException {
        if (order.hasFromPeer()) {
            return new PeerSource(peers, transfer, bytesByRoute);
        }
        try {
            return new ReaderSource(
                    order.hasFromOriginal()
                            ? Originals.read(order.getFromOriginal(), order.getFile())
                            : store.read(order.getFile(), 0).orElseThrow(IncomingTransfer::lost));
        } catch (IOException e) {
            throw SourceException.unreadable(e);
        }
    }

    /** Only receiving may be interrupted, because the store would take an interrupted read for a damaged replica. */
    private synchronized void setReceiver(@Nullable Thread thread) {
        receiver = thread;
        Thread.interrupted();
    }

    public synchronized void stop() {
        stopped = true;
        if (receiver != null) {
            receiver.interrupt();
        }
    }
}
