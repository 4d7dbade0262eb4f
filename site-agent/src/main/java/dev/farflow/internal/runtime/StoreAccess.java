package dev.farflow.internal.runtime;

import com.google.common.io.MoreFiles;
import dev.farflow.internal.content.Piece;
import dev.farflow.internal.content.PieceReader;
import dev.farflow.internal.content.TreeReader;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.pattern.ConfinementRule;
import dev.farflow.internal.protocol.ReplicaKey;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.sandbox.KeptFolders;
import dev.farflow.internal.storage.Address;
import dev.farflow.internal.storage.Storages;
import dev.farflow.internal.store.ConfinedFiles;
import dev.farflow.internal.store.Pack;
import dev.farflow.internal.store.RemoteStore;
import dev.farflow.internal.store.StoreBacking;
import dev.farflow.internal.store.StoreLayout;
import dev.farflow.internal.transfer.PieceStream;
import dev.farflow.internal.transfer.ReaderPieceStream;
import dev.farflow.internal.transfer.SourceException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Lists, cleans and reads a node's store and its site's storage for the user, without opening the store.
 *
 * @param rule nothing that it confines is read
 */
public record StoreAccess(Path store, StoreBacking backing, ConfinementRule rule) {
    private static final Pattern KEY = Pattern.compile("[0-9a-f]{32}");

    /** Removes the replicas, logs and kept folders that the request names, and lists the remaining replicas. */
    public Rpc.ReplicaList removeAndList(Rpc.StoreRequest request) throws IOException {
        List<String> keys =
                request.getRemoveList().stream().filter(KEY.asMatchPredicate()).toList();
        if (request.getStorage()) {
            backing.remove(keys);
            return backing.replicas();
        }
        StoreLayout.remove(store, keys);
        if (request.getRemoveLogs()) {
            Trees.delete(StoreLayout.logs(store));
        }
        KeptFolders.remove(store, request.getRemoveFoldersList());
        return Rpc.ReplicaList.newBuilder()
                .putAllSizes(StoreLayout.holdings(store))
                .putAllFolders(request.getListFolders() ? KeptFolders.sizes(store) : Map.of())
                .build();
    }

    /** Nothing is verified here: the caller checks what arrives. */
    public PieceStream retrieve(Rpc.Retrieve request) throws SourceException {
        try {
            return new ReaderPieceStream(open(request), false, "");
        } catch (IOException e) {
            throw SourceException.unreadable(e);
        }
    }

    private PieceReader open(Rpc.Retrieve request) throws IOException, SourceException {
        Wire.File file = request.getFile();
        if (request.hasLog()) {
            return openLog(request.getLog());
        } else if (request.hasAddress()) {
            check(file, new ConfinedFiles(rule, store).descent(file, request.getAddress()));
            Address address = Address.parse(request.getAddress());
            return Storages.of(address).read(address);
        } else if (request.getStorage() && backing instanceof RemoteStore storage) {
            check(file, new ConfinedFiles(rule, store).descent(file, storage));
            return storage.read(ReplicaKey.of(file));
        }
        for (Path root : request.getStorage() && backing instanceof StoreBacking.SharedDisk disk
                ? disk.stores()
                : List.of(store)) {
            Address replica =
                    Address.parse(StoreLayout.locate(root, ReplicaKey.of(file)).toString());
            if (!Storages.of(replica).describe(List.of(replica)).isEmpty()) {
                check(file, new ConfinedFiles(rule, root).descent(file));
                return Storages.of(replica).read(replica);
            }
            Optional<PieceReader> packed = new Pack(root).read(file);
            if (packed.isPresent()) {
                check(file, new ConfinedFiles(rule, root).descent(file));
                return packed.get();
            }
        }
        throw new NoSuchFileException(file.getPath());
    }

    private static void check(Wire.File file, Optional<String> descent) throws SourceException {
        if (descent.isPresent()) {
            throw SourceException.confined(file, descent.get());
        }
    }

    /** A name alone cannot lead to a confined log, which lies in a folder further down. */
    private PieceReader openLog(Rpc.LogPart part) throws IOException {
        Path log = StoreLayout.logs(store).resolve(Path.of(part.getName()).getFileName());
        InputStream bytes = MoreFiles.asByteSource(log)
                .slice(part.getOffset(), part.getBytes())
                .openStream();
        return new PieceReader() {
            @Override
            public @Nullable Piece next() throws IOException {
                byte[] data = bytes.readNBytes(TreeReader.PIECE_BYTES);
                return data.length == 0 ? null : new Piece(null, data);
            }

            @Override
            public void close() throws IOException {
                bytes.close();
            }
        };
    }
}
