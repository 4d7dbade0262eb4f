package dev.farflow.api.run;

import java.util.List;
import java.util.Map;

/** What a run did. The figures are measured, and mean what they do in the JSON of {@code farflow run}. */
public interface Report {
    /** How a run ended. */
    enum Status {
        SUCCEEDED,
        FAILED,
        CANCELLED
    }

    Status status();

    /** Why it failed, each with the end of the task's log. */
    List<String> failures();

    /** By task id, the site at which it really ran. */
    Map<String, String> placement();

    int tasksRan();

    int tasksReused();

    long crossSiteBytes();

    long wireBytes();

    double elapsedSeconds();
}
