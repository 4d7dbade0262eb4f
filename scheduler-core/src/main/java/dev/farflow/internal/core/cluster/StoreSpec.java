package dev.farflow.internal.core.cluster;

/**
 * A place at a site that holds replicas. Stores are numbered in the order in which they are added.
 *
 * @param durable it outlives any node, and every node of its site can read it
 * @param capBytes how much it may hold, or {@link #NO_CAP}
 */
public record StoreSpec(int id, String name, int site, Kind kind, boolean durable, long capBytes) {
    public static final long NO_CAP = Long.MAX_VALUE;

    /** A site has any number of node stores and of places to publish, and at most one store of each other kind. */
    public enum Kind {
        /** The store that a node's tasks read and write. It is durable if it lies on the site's shared disk. */
        NODE,
        /** Gfarm, HDFS or an object store, to which every output made at the site is uploaded. */
        STORAGE,
        /** The user's files that are copied to a node: the workflow's folder at home, and what URIs name. */
        USER,
        /** The site's mounted {@code data}, whose files tasks read where they lie. */
        DATA,
        /** A place at which results are published, as this site's nodes reach it. */
        PUBLIC
    }

    public static StoreSpec ofSite(int id, String name, int site, Kind kind) {
        return new StoreSpec(id, name, site, kind, true, NO_CAP);
    }

    public StoreSpec asDurable() {
        return new StoreSpec(id, name, site, kind, true, capBytes);
    }

    /** Whether its files lie under their own names, where the user may change them and Farflow evicts none. */
    public boolean isUsers() {
        return kind != Kind.NODE && kind != Kind.STORAGE;
    }
}
