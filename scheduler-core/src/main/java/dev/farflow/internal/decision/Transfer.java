package dev.farflow.internal.decision;

import dev.farflow.internal.content.Version;
import dev.farflow.internal.site.Node;

/** One movement of a file, from when it is queued until it has ended and any back-off is over. */
final class Transfer {
    enum Kind {
        /** Into a site that lacks the file. */
        WIDE,
        /** To a node from within its site. */
        NEARBY,
        DELIVERY
    }

    final Kind kind;
    final int file;
    final Version version;
    final int fromSite;

    /** The receiver; a queued transfer may yet choose another of the same site. */
    Node to;

    /** The node that sends, once chosen. */
    int from = -1;

    boolean fromOriginal;

    Transfer(Kind kind, int file, Version version, int fromSite, Node to) {
        this.kind = kind;
        this.file = file;
        this.version = version;
        this.fromSite = fromSite;
        this.to = to;
    }
}
