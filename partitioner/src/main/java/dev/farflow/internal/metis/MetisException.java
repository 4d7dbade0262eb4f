package dev.farflow.internal.metis;

/** METIS crashed, hung or gave an answer that cannot be right. */
public final class MetisException extends RuntimeException {
    private static final long serialVersionUID = 1;

    MetisException(String problem) {
        super(problem + "; try another --seed, or a strategy that does not need METIS, such as locality");
    }
}
