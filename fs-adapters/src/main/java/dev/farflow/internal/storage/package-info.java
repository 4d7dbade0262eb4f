/**
 * Reaches files where they lie: on a POSIX file system, in Gfarm or HDFS, or behind SFTP or HTTP.
 *
 * <p>An {@link dev.farflow.internal.storage.Address} names a file, and
 * {@link dev.farflow.internal.storage.Storages} finds the {@link dev.farflow.internal.storage.FileSystemAdapter} for
 * its scheme. To add a file system, implement that interface, list the class in {@code META-INF/services}, and extend
 * the contract test.
 *
 * <p>Gfarm, HDFS and SFTP each supply only single steps, as a {@code Volume}; {@code RemoteAdapter} makes trees and
 * whole uploads of them. Only the volumes touch a library, so a process needs the jars of those that it uses.
 */
@NullMarked
package dev.farflow.internal.storage;

import org.jspecify.annotations.NullMarked;
