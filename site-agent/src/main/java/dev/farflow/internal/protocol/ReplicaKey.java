package dev.farflow.internal.protocol;

import dev.farflow.internal.content.ShortHash;
import dev.farflow.internal.content.Version;

/**
 * The name under which every node keeps one version of one file. Existing stores depend on it, so it must not change.
 */
public final class ReplicaKey {
    private ReplicaKey() {}

    public static String of(String path, Version version) {
        return ShortHash.ofUtf8(path + '\0' + version.digest() + '\0' + version.mode());
    }

    public static String of(Wire.File file) {
        return of(file.getPath(), Messages.version(file));
    }
}
