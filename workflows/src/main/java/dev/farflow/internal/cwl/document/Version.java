package dev.farflow.internal.cwl.document;

import com.google.common.base.Ascii;
import dev.farflow.internal.document.Spelling;

/** A version of CWL. */
enum Version {
    V1_0,
    V1_1,
    V1_2;

    static Version of(Node written) {
        for (Version version : values()) {
            if (version.toString().equals(written.text())) {
                return version;
            }
        }
        throw written.error("cwlVersion must be v1.0, v1.1 or v1.2, not " + Spelling.quote(written.text()));
    }

    boolean isBefore(Version other) {
        return compareTo(other) < 0;
    }

    /** Refuses something that only a later version has. */
    void require(Version first, Node where, String feature) {
        if (isBefore(first)) {
            throw where.error(feature + " needs cwlVersion " + first + ", and this document is " + this);
        }
    }

    @Override
    public String toString() {
        return Ascii.toLowerCase(name()).replace('_', '.');
    }
}
