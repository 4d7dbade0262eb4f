package dev.farflow.internal.store;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.farflow.internal.content.Piece;
import dev.farflow.internal.content.PieceReader;
import dev.farflow.internal.content.TreeEntry;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.protocol.Messages;
import dev.farflow.internal.protocol.ReplicaKey;
import dev.farflow.internal.protocol.Wire;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * A store's small files, appended to one file. A file of its own would cost each an inode and a whole block.
 *
 * <p>A record is a header and the file's bytes. The header has a byte that says whether the record is live, the key,
 * the mode, the modification time, the length, and a CRC-32 of all but the first byte. A reader passes over what is not a
 * whole record, so a torn or damaged one costs no other. Content is checked against its digest at each read.
 *
 * <p>Safe for many threads. One process writes at a time, but {@code clean} may do so between two runs of an agent
 * that stays up. So the index is read again whenever the file's length is not as it was left.
 */
public final class Pack {
    static final int LARGEST_FILE_BYTES = 4096;

    private static final byte LIVE = 'L';
    private static final byte REMOVED = 'R';
    private static final int KEY_BYTES = 16;
    private static final int HEADER_BYTES = 1 + KEY_BYTES + Short.BYTES + Long.BYTES + Short.BYTES + Integer.BYTES;

    /** Less than this is not worth writing the pack again for. */
    private static final long TOLERATED_WASTE_BYTES = 64 * 1024;

    /** A replica's key, in a third of the memory. */
    private record Key(long high, long low) {
        static Key of(String hex) {
            return new Key(
                    HexFormat.fromHexDigitsToLong(hex, 0, KEY_BYTES),
                    HexFormat.fromHexDigitsToLong(hex, KEY_BYTES, hex.length()));
        }

        String hex() {
            return HexFormat.of().toHexDigits(high) + HexFormat.of().toHexDigits(low);
        }
    }

    private record Header(boolean live, Key key, int mode, long modifiedNanos, int length) {
        /** Null unless the bytes begin with one. */
        static @Nullable Header parse(byte[] bytes) {
            ByteBuffer in = ByteBuffer.wrap(bytes);
            byte state = in.get();
            if ((state != LIVE && state != REMOVED) || in.getInt(HEADER_BYTES - Integer.BYTES) != checksum(bytes)) {
                return null;
            }
            return new Header(
                    state == LIVE, new Key(in.getLong(), in.getLong()), in.getShort(), in.getLong(), in.getChar());
        }

        byte[] followedBy(byte[] data) {
            ByteBuffer out = ByteBuffer.allocate(HEADER_BYTES + length)
                    .put(LIVE)
                    .putLong(key.high())
                    .putLong(key.low())
                    .putShort((short) mode)
                    .putLong(modifiedNanos)
                    .putChar((char) length);
            return out.putInt(checksum(out.array())).put(data).array();
        }

        private static int checksum(byte[] header) {
            CRC32 crc = new CRC32();
            crc.update(header, 1, HEADER_BYTES - 1 - Integer.BYTES);
            return (int) crc.getValue();
        }
    }

    private record Extent(long offset, int length) {
        /** The header and the content. */
        byte[] readFrom(RandomAccessFile in) throws IOException {
            byte[] record = new byte[HEADER_BYTES + length];
            in.seek(offset);
            in.readFully(record);
            return record;
        }
    }

    private final Path root;
    private final Path file;
    private final Map<Key, Extent> index = new HashMap<>();
    private long fileBytes;

    /** Of the last whole record. */
    private long end;

    private long liveBytes;

    /** Reads the index of the pack of the store at this root, which need have none. */
    public Pack(Path root) throws IOException {
        this(root, () -> {});
    }

    Pack(Path root, Runnable progress) throws IOException {
        this.root = root;
        file = StoreLayout.pack(root);
        readIndex(progress);
    }

    private void readIndex(Runnable progress) throws IOException {
        index.clear();
        end = 0;
        liveBytes = 0;
        fileBytes = file.toFile().length();
        try (InputStream in = new BufferedInputStream(Files.newInputStream(file), 1 << 16)) {
            scan(in, progress);
        } catch (NoSuchFileException e) {
            // The store has had no small file.
        }
    }

    /** The file is opened for each use, so that its loss or replacement is noticed. */
    private RandomAccessFile open(String mode) throws IOException {
        RandomAccessFile opened = new RandomAccessFile(file.toFile(), mode);
        try {
            if (opened.length() != fileBytes) {
                readIndex(() -> {});
            }
            return opened;
        } catch (IOException e) {
            opened.close();
            throw e;
        }
    }

    private void scan(InputStream in, Runnable progress) throws IOException {
        byte[] bytes = new byte[HEADER_BYTES];
        byte[] data = new byte[Character.MAX_VALUE];
        long offset = 0;
        for (in.mark(HEADER_BYTES); in.readNBytes(bytes, 0, HEADER_BYTES) == HEADER_BYTES; in.mark(HEADER_BYTES)) {
            Header header = Header.parse(bytes);
            if (header == null) {
                in.reset();
                in.skipNBytes(1);
                offset++;
            } else if (in.readNBytes(data, 0, header.length()) == header.length()) {
                if (header.live()) {
                    enter(header.key(), new Extent(offset, header.length()));
                }
                offset += HEADER_BYTES + header.length();
                end = offset;
                progress.run();
            }
        }
    }

    private void enter(Key key, Extent extent) {
        Extent earlier = index.put(key, extent);
        liveBytes += extent.length() + (earlier == null ? HEADER_BYTES : -earlier.length());
    }

    /** By key, the size of each file. */
    synchronized Map<String, Long> sizes() {
        Map<String, Long> sizes = Maps.newHashMapWithExpectedSize(index.size());
        index.forEach((key, extent) -> sizes.put(key.hex(), (long) extent.length()));
        return sizes;
    }

    synchronized boolean contains(String key) {
        return index.containsKey(Key.of(key));
    }

    /** Adds a plain file, which the piece holds whole, in place of any with the same key. */
    synchronized void add(String key, Piece content) throws IOException {
        remove(key);
        TreeEntry entry = requireNonNull(content.entry());
        Header header = new Header(true, Key.of(key), entry.mode(), entry.modifiedNanos(), content.data().length);
        try (RandomAccessFile out = open("rw")) {
            out.seek(end);
            out.write(header.followedBy(content.data()));
        }
        enter(header.key(), new Extent(end, header.length()));
        end += HEADER_BYTES + header.length();
        fileBytes = Math.max(fileBytes, end);
    }

    /** Empty unless the pack holds this very version. */
    public Optional<PieceReader> read(Wire.File wanted) throws IOException {
        Piece content = content(Key.of(ReplicaKey.of(wanted)));
        return content != null
                        && Trees.identify(PieceReader.of(content), () -> {}).equals(Messages.version(wanted))
                ? Optional.of(PieceReader.of(content))
                : Optional.empty();
    }

    private synchronized @Nullable Piece content(Key key) throws IOException {
        if (!index.containsKey(key)) {
            return null;
        }
        byte[] bytes;
        try (RandomAccessFile in = open("r")) {
            Extent extent = index.get(key);
            if (extent == null) {
                return null;
            }
            bytes = extent.readFrom(in);
        } catch (FileNotFoundException | EOFException e) {
            return null;
        }
        Header header = Header.parse(bytes);
        return header == null
                ? null
                : new Piece(
                        new TreeEntry("", TreeEntry.Kind.FILE, header.mode(), header.modifiedNanos(), ""),
                        Arrays.copyOfRange(bytes, HEADER_BYTES, bytes.length));
    }

    /** The place at which the store keeps this replica as a file of its own. If need be, it is copied there from the pack. */
    public synchronized Path unpack(Wire.File wanted) throws IOException {
        Path place = StoreLayout.locate(root, ReplicaKey.of(wanted));
        Optional<PieceReader> content = Files.exists(place) ? Optional.empty() : read(wanted);
        if (content.isPresent()) {
            Path draft = newDraft();
            Trees.copy(content.get(), draft, () -> {});
            Files.createDirectories(requireNonNull(place.getParent()));
            Files.move(draft, place, StandardCopyOption.ATOMIC_MOVE);
        }
        return place;
    }

    /** The space is given back once that halves the pack. */
    synchronized void remove(String key) throws IOException {
        if (erase(Key.of(key)) && end - liveBytes > Math.max(liveBytes, TOLERATED_WASTE_BYTES)) {
            compact();
        }
    }

    /** Gives back all the space that it can. */
    synchronized void removeAll(List<String> keys) throws IOException {
        for (String key : keys) {
            erase(Key.of(key));
        }
        if (end > liveBytes) {
            compact();
        }
    }

    /** Marks the record and blanks its content, which works on a full disk too. Returns whether there was one. */
    private boolean erase(Key key) throws IOException {
        if (!index.containsKey(key)) {
            return false;
        }
        try (RandomAccessFile out = open("rw")) {
            Extent extent = index.remove(key);
            if (extent != null) {
                liveBytes -= HEADER_BYTES + extent.length();
                out.seek(extent.offset());
                out.write(REMOVED);
                out.seek(extent.offset() + HEADER_BYTES);
                out.write(new byte[extent.length()]);
            }
            return extent != null;
        }
    }

    /** Writes the live records to a new file, which replaces the old one only when it is on the disk. */
    private void compact() throws IOException {
        Path draft = newDraft();
        try (RandomAccessFile in = open("r");
                FileOutputStream out = new FileOutputStream(draft.toFile())) {
            OutputStream buffer = new BufferedOutputStream(out);
            for (Extent live : index.values()) {
                buffer.write(live.readFrom(in));
            }
            buffer.flush();
            out.getFD().sync();
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            // The disk has no room for the copy. The pack stays as it is, and a later removal tries again.
            Files.deleteIfExists(draft);
            return;
        }
        readIndex(() -> {});
    }

    private Path newDraft() throws IOException {
        return Files.createDirectories(StoreLayout.temporary(root)).resolve("pack-" + UUID.randomUUID());
    }
}
