package dev.farflow.api;

import java.util.List;
import java.util.Map;

/** A placement, with what it is predicted to cost. Tasks go by id, in the workflow's order. */
public interface Forecast {
    /** Each task's site. */
    Map<String, String> placement();

    /** Each task's node. */
    Map<String, String> nodes();

    /** For a task that runs at several sites, the further ones. */
    Map<String, List<String>> repeats();

    long crossSiteBytes();

    double makespanSeconds();

    /** What the workflow's reader took otherwise than it was written, in words for people. */
    List<String> warnings();
}
