/**
 * A node's own storage. Each replica lies under a name made from its path and version, enters by an atomic rename,
 * and is lent to sandboxes as hard links. Since a task can write through such a link, a replica is checked whenever
 * it is lent or returned.
 */
@NullMarked
package dev.farflow.internal.store;

import org.jspecify.annotations.NullMarked;
