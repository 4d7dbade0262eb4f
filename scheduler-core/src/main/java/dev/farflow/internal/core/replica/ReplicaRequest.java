package dev.farflow.internal.core.replica;

import dev.farflow.internal.core.cluster.StoreSpec;

/**
 * A standing request that a file be somewhere.
 *
 * @param store where in the site it must be, or had best be
 */
public record ReplicaRequest(int file, Scope scope, StoreSpec store, Requester requester) {
    /** How close the file has to come. */
    public enum Scope {
        /** In any store. */
        KEPT,
        /** In any store from which a live node may give it to the site. */
        REACHABLE,
        SITE,
        /** Where a task on the store's node can read it. */
        STORE,
        /** In the store, which is no node's: the workflow's folder, a storage, or a place for publishing. */
        DELIVERED
    }

    /** Who made a request, and hears what becomes of it. */
    public interface Requester {
        /** Once this is false, the request has lapsed. */
        boolean isLive();

        void satisfied();

        /** No transfer can satisfy the request. It stays in force, in case the file is made. */
        void unobtainable(ReplicaRequest request);

        /** The site has no node to receive the file, or the transfer has failed for good. */
        void refused(ReplicaRequest request);

        /** The site gets no input while it has no node to run a task. The request stays in force. */
        default void deferred(ReplicaRequest request) {}

        /** Whether a task is going to write the file at the request's site, so that it need not be sent there. */
        boolean willBeMadeThere(ReplicaRequest request);

        /** The site could not write to the request's store. Says whether the requester has turned to another. */
        default boolean goesAnotherWay(ReplicaRequest request, String cause) {
            return false;
        }
    }

    public int site() {
        return store.site();
    }

    boolean hasDestination() {
        return scope != Scope.KEPT && scope != Scope.REACHABLE;
    }

    public boolean isSatisfied(ReplicaCatalog catalog) {
        return switch (scope) {
            case KEPT -> catalog.isKept(file);
            case REACHABLE -> catalog.canReach(file, site());
            case SITE -> catalog.isAtSite(file, site());
            case STORE -> catalog.isReadableFrom(file, store.id());
            case DELIVERED -> store.isUsers() ? catalog.isDelivered(file, store.id()) : catalog.isIn(file, store.id());
        };
    }
}
