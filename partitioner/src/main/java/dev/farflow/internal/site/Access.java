package dev.farflow.internal.site;

import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a remote site is reached, and how its agents start.
 *
 * @param ssh the login host; null if it is this machine, or a Pod
 * @param openSsh whether to log in with the system's {@code ssh} command
 * @param lease how long agents keep working without hearing from the coordinator
 * @param dedicated nobody else works on its hosts, so their slots need not give way
 */
public record Access(
        @Nullable String ssh,
        boolean openSsh,
        Path sshConfig,
        Java java,
        Duration lease,
        Agents agents,
        boolean dedicated) {
    /**
     * The Java on which the agents run.
     *
     * @param command the JVM to use at the site; null for any that fits
     * @param toShip a Java installation on this machine, to send if the site has none; null for Farflow's own
     */
    public record Java(@Nullable String command, @Nullable Path toShip) {}

    /** Where a site's agents run, and who starts them. */
    public sealed interface Agents {
        /** Whether the nodes come in their own time, so that a run begins without them. */
        default boolean areQueued() {
            return !(this instanceof OnLoginHost || this instanceof OnNamedHosts);
        }
    }

    /**
     * The login host is the site's only node.
     *
     * @param explicit whether the sites file gives {@code slots} or {@code nodes}, which shows that the user means to
     *     run tasks on the login host
     */
    public record OnLoginHost(boolean explicit) implements Agents {}

    /** Each node is a host with the node's name, reached through the login host. */
    public record OnNamedHosts() implements Agents {}

    /** Each node is a Slurm job. */
    public record InSlurmJobs() implements Agents {}

    /** The user's own commands start each agent. */
    public record ByCommand() implements Agents {}

    /** The gateway and each node are Kubernetes Jobs. What is null comes from the user's kubeconfig. */
    public record InPods(@Nullable String context, @Nullable String namespace) implements Agents {}

    /** The user starts each agent with {@code farflow agent}. */
    public record ByHand() implements Agents {}
}
