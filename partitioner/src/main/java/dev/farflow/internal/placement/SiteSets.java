package dev.farflow.internal.placement;

/** Sets of sites, each held in one {@code long} with a bit for each site. */
public final class SiteSets {
    private SiteSets() {}

    public static long only(int site) {
        return 1L << site;
    }

    public static long all(int siteCount) {
        return -1L >>> (Long.SIZE - siteCount);
    }

    public static boolean contains(long set, int site) {
        return (set & only(site)) != 0;
    }

    /** The lowest-numbered site of a set that is not empty. */
    public static int first(long set) {
        return Long.numberOfTrailingZeros(set);
    }

    /** The set without its {@link #first} site. */
    public static long rest(long set) {
        return set & (set - 1);
    }
}
