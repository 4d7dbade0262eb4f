package dev.farflow.internal.transfer;

import dev.farflow.internal.content.PieceReader;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.store.Store;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Serves peers a node's replicas, and the user's files that the coordinator has offered. It serves no other content. */
public final class FileServer {
    private final Store store;
    private final Map<Wire.File, String> offered = new ConcurrentHashMap<>();

    public FileServer(Store store) {
        this.store = store;
    }

    public void offer(Wire.Offer offer) {
        offered.put(offer.getFile(), offer.getOriginal());
    }

    /** A confined file goes only to a reader within the site. */
    public PieceStream serve(Wire.ReadRequest request) throws SourceException {
        Wire.File file = request.getFile();
        String original = request.getOriginal() ? offered.get(file) : "";
        if (original == null) {
            // The offer and the request take different routes, so the offer may be about to arrive.
            throw new SourceException(Wire.TransferOutcome.UNREACHABLE, file.getPath() + " is not on offer");
        }
        try {
            Optional<String> descent = store.confined().descent(file, original);
            if (descent.isPresent() && !request.getWithinSite()) {
                throw SourceException.confined(file, descent.get());
            }
            return new ReaderPieceStream(open(request, original), request.getCompress(), descent.orElse(""));
        } catch (IOException e) {
            throw SourceException.unreadable(e);
        }
    }

    private PieceReader open(Wire.ReadRequest request, String original) throws IOException {
        Wire.File file = request.getFile();
        if (!request.getOriginal()) {
            return store.read(file, request.getSkipPieces()).orElseThrow(() -> new NoSuchFileException(file.getPath()));
        }
        PieceReader reader = Originals.read(original, file);
        try {
            for (long skipped = 0; skipped < request.getSkipPieces(); skipped++) {
                reader.next();
            }
            return reader;
        } catch (IOException e) {
            reader.close();
            throw e;
        }
    }
}
