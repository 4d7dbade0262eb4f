package dev.farflow.internal.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.farflow.internal.content.Listing;
import dev.farflow.internal.content.Stamp;
import dev.farflow.internal.content.TreeEntry;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.protocol.Messages;
import dev.farflow.internal.protocol.Wire;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** An input as one attempt sees it in its sandbox. */
public abstract class StagedInput {
    /** The state of the input after the attempt. */
    public enum Condition {
        INTACT,
        CHANGED_BY_BORROWER,
        /** It was changed while other attempts had it too. */
        CHANGED_BY_SOMEONE
    }

    private final String path;
    private boolean spareAdditions;

    protected StagedInput(Wire.File file) {
        this.path = file.getPath();
    }

    /** The file's path in the workflow. */
    public final String path() {
        return path;
    }

    /** Has {@link #giveBack} leave what the attempt has added to a directory. */
    public final void spareAdditions() {
        spareAdditions = true;
    }

    final boolean sparesAdditions() {
        return spareAdditions;
    }

    /** Releases the input and checks it. Call it once, after the attempt's processes have ended. */
    public abstract Condition giveBack() throws IOException;

    static @Nullable StagedInput linked(Store store, Replica replica, Path target) throws IOException {
        OptionalLong use = replica.link(target);
        if (use.isEmpty()) {
            return null;
        }
        Listing staged = replica.listing();
        return new StagedInput(replica.file()) {

            @Override
            public Condition giveBack() throws IOException {
                boolean replaced = anyWasReplaced(staged, replica.path(), target);
                boolean intact = replica.unlink(target, sparesAdditions());
                if (!intact) {
                    store.discard(replica.file(), replica);
                }
                if (replaced || (!intact && replica.wasSoleUser(use.getAsLong()))) {
                    return Condition.CHANGED_BY_BORROWER;
                }
                return intact ? Condition.INTACT : Condition.CHANGED_BY_SOMEONE;
            }
        };
    }

    static @Nullable StagedInput copied(Replica replica, Path target) throws IOException {
        boolean intact =
                replica.isIntact() && Trees.copy(replica.path(), target).equals(Messages.version(replica.file()));
        return intact ? ofCopy(replica.file(), target) : null;
    }

    /** For a verified copy that only this attempt has. */
    public static StagedInput ofCopy(Wire.File file, Path target) throws IOException {
        Version version = Messages.version(file);
        Listing staged = Listing.of(target);
        return new StagedInput(file) {
            @Override
            public Condition giveBack() throws IOException {
                boolean changed = anyFileDiffers(staged, target, (then, now) -> !then.equals(now))
                        && (anyFileDiffers(staged, target, (then, now) -> !then.looksLike(now))
                                || !Trees.identify(target).equals(version));
                return changed ? Condition.CHANGED_BY_BORROWER : Condition.INTACT;
            }
        };
    }

    /** Whether the attempt has put other content in place of a link. An identical copy does not count. */
    private static boolean anyWasReplaced(Listing staged, Path replica, Path target) throws IOException {
        for (int i = 0; i < staged.entries().size(); i++) {
            TreeEntry entry = staged.entries().get(i);
            Path file = target.resolve(entry.path());
            Path original = replica.resolve(entry.path());
            if (entry.kind() == TreeEntry.Kind.FILE && Files.exists(file)) {
                Stamp now = Stamp.of(file, NOFOLLOW_LINKS);
                if (now.inode() != staged.stamps().get(i).inode()
                        && !(now.isFile() && Files.exists(original) && Files.mismatch(original, file) < 0)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** A file that is gone does not count: {@code gunzip} and {@code mv} remove their input without changing it. */
    private static boolean anyFileDiffers(Listing staged, Path target, BiPredicate<Stamp, Stamp> differs)
            throws IOException {
        for (int i = 0; i < staged.entries().size(); i++) {
            TreeEntry entry = staged.entries().get(i);
            Path file = target.resolve(entry.path());
            try {
                if (entry.kind() == TreeEntry.Kind.FILE
                        && differs.test(staged.stamps().get(i), Stamp.of(file, NOFOLLOW_LINKS))
                        && Files.exists(file)) {
                    return true;
                }
            } catch (FileSystemException e) {
                // It is gone, or so is its directory.
            }
        }
        return false;
    }
}
