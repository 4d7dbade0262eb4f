package dev.farflow.internal.core.provisioning;

import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.cluster.ClusterNode;
import dev.farflow.internal.core.replica.ReplicaCatalog;
import dev.farflow.internal.core.replica.ReplicaRequest;
import java.util.function.Consumer;

/** Asks for a copy of a node's file on another node of its site. The run can do without it, so a failure only ends it. */
final class SpareCopy implements ReplicaRequest.Requester {
    private final ReplicaCatalog catalog;

    private final int file;
    private final Version version;
    private final ClusterNode from;
    private final ClusterNode to;
    private final Consumer<String> onFailure;
    private boolean over;

    SpareCopy(ReplicaCatalog catalog, int file, ClusterNode from, ClusterNode to, Consumer<String> onFailure) {
        this.catalog = catalog;

        this.file = file;
        this.version = catalog.version(file);
        this.from = from;
        this.to = to;
        this.onFailure = onFailure;
    }

    @Override
    public boolean isLive() {
        over |= !to.isActive() || !from.isLive() || !catalog.isCurrent(file, version);
        return !over;
    }

    @Override
    public void satisfied() {
        over = true;
    }

    @Override
    public void unobtainable(ReplicaRequest request) {
        refused(request);
    }

    @Override
    public void refused(ReplicaRequest request) {
        goesAnotherWay(request, "");
    }

    /** Keeps it from being fetched from another site just for this. */
    @Override
    public boolean willBeMadeThere(ReplicaRequest request) {
        return true;
    }

    @Override
    public boolean goesAnotherWay(ReplicaRequest request, String cause) {
        over = true;
        onFailure.accept(cause);
        return true;
    }
}
