package dev.farflow.internal.station;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** A folder under scratch, which other users may share. One that another made first could be swapped under us. */
public final class PrivateFolder {
    private PrivateFolder() {}

    /** Makes the folder, or makes sure that the one which is there is ours alone. */
    public static void claim(Path folder) throws IOException {
        Files.createDirectories(
                folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        if (!Files.getAttribute(folder, "unix:uid", NOFOLLOW_LINKS)
                .equals(Files.getAttribute(Path.of("/proc/self"), "unix:uid"))) {
            throw new IOException(folder + " belongs to another user; name a folder of your own as the site's scratch");
        }
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
    }
}
