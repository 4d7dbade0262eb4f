/**
 * A node's own storage. Each replica has a name made from its path and version, enters the {@link Store} by an atomic
 * rename, and is staged into sandboxes as hard links. A task can write through such a link, so a replica is checked
 * whenever it is staged or released. Small files share a {@link Pack} instead, and are staged as copies.
 * A {@link StoreBacking} connects the store to the site's storage, if it has one.
 */
@NullMarked
package dev.farflow.internal.store;

import org.jspecify.annotations.NullMarked;
