/**
 * Reaches files where they lie: on a POSIX file system, in Gfarm or HDFS, or behind SFTP or HTTP.
 *
 * <p>An {@link dev.farflow.internal.storage.Address} names a file, and
 * {@link dev.farflow.internal.storage.Storages} finds the {@link dev.farflow.internal.storage.FileSystemAdapter} for
 * its scheme. To add a file system, implement that interface, list the class in {@code META-INF/services}, and extend
 * the contract test.
 */
@NullMarked
package dev.farflow.internal.storage;

import org.jspecify.annotations.NullMarked;
