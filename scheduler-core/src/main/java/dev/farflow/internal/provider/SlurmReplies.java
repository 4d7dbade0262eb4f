package dev.farflow.internal.provider;

import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** What Slurm's messages, reasons and states mean for a node. */
final class SlurmReplies {
    /** A limit on the number of jobs, or a controller or partition that is away for a while. */
    private static final Pattern PASSING = Pattern.compile(
            "(?i)Submit(Jobs?)?(Per\\w+)?Limit|Grp\\w*Submit|MaxSubmit|MaxJobs|MaxJobCount|too many|temporarily|try again|timed out"
                    + "|Unable to contact|connect(ion)? (failure|refused|reset)|Zero Bytes|Communication|standby mode|Problem talking to database"
                    + "|partition not available|node not available|nodes are busy|submissions? (is |are )?disabled|Unexpected (message|missing socket)"
                    + "|Message (send|receive) failure|Partition in DOWN state");

    /** The job asks for more than any job may, or than any node has. Some versions show InvalidAccount for sound jobs. */
    private static final Pattern NEVER = Pattern.compile(
            "Partition(TimeLimit|Config)|BadConstraints|DependencyNeverSatisfied|InvalidQOS|(Account|QOS)NotAllowed"
                    + "|MaxMemPerLimit|(QOS|Assoc)Max\\w*Per(Job|Node)(Limit)?|QOSMin\\w+|.*permitted to use this partition.*");

    private static final Set<String> WAITING =
            Set.of("PENDING", "EXPEDITING", "CONFIGURING", "REQUEUED", "REQUEUE_HOLD", "REQUEUE_FED", "RESV_DEL_HOLD");
    private static final Map<String, String> ENDINGS = Map.ofEntries(
            Map.entry("TIMEOUT", "reached its time limit"),
            Map.entry("PREEMPTED", "was pre-empted"),
            Map.entry("CANCELLED", "was cancelled"),
            Map.entry("OUT_OF_MEMORY", "ran out of memory"),
            Map.entry("NODE_FAIL", "lost its node"),
            Map.entry("BOOT_FAIL", "got a node that did not boot"),
            Map.entry("DEADLINE", "missed its deadline"),
            Map.entry("FAILED", "failed"),
            Map.entry("SPECIAL_EXIT", "failed"),
            Map.entry("COMPLETING", "has ended"),
            Map.entry("COMPLETED", "has ended"));

    private SlurmReplies() {}

    /** Whether sbatch may take the same job later. */
    static boolean isPassing(String error) {
        return PASSING.matcher(error).find();
    }

    /** With several partitions, the reason is that of only one of them. */
    static NodeProvider.Job.State state(String state, String reason, boolean onePartition) {
        if (WAITING.contains(state)) {
            return onePartition && NEVER.matcher(reason).matches()
                    ? NodeProvider.Job.State.IMPOSSIBLE
                    : NodeProvider.Job.State.PENDING;
        } else if (state.equals("OUT_OF_MEMORY")) {
            return NodeProvider.Job.State.OUT_OF_MEMORY;
        }
        return ENDINGS.containsKey(state) ? NodeProvider.Job.State.ENDED : NodeProvider.Job.State.RUNNING;
    }

    /** Worded to follow "its job". */
    static String ending(String state) {
        return ENDINGS.getOrDefault(state, "has ended");
    }
}
