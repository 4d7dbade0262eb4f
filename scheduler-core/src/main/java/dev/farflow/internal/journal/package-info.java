/**
 * The SQLite file in which runs are recorded. All of Farflow's SQL is here; {@code schema.sql} describes the tables.
 *
 * <ul>
 *   <li>A coordinator opens the {@code Journal}, begins an epoch, and asks {@code History} what can be reused. It
 *       writes through {@code ExecutionRecorder}, {@code RunDetails}, {@code AttemptTable}, {@code KeptFolderTable},
 *       {@code ViewTable} and {@code Digests}.
 *   <li>Other commands call {@code Journal.consult}, and ask {@code RunQueries}, {@code FileQueries} or
 *       {@code LineageQueries}. During a run they read a {@code LiveCopy} that the coordinator makes.
 *   <li>{@code Schema} upgrades the journals of earlier releases, with {@code upgrade.sql} and {@code OldFingerprints}.
 * </ul>
 */
@NullMarked
package dev.farflow.internal.journal;

import org.jspecify.annotations.NullMarked;
