package dev.farflow.internal.provider;

import dev.farflow.internal.site.Access;
import dev.farflow.internal.site.Node;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Starts and ends the nodes of a remote site, during one life of its gateway. One thread at a time calls it. */
public interface NodeProvider {
    /** What has become of a request for a node. */
    sealed interface Submission {
        /** Until the node comes, the user is told what it waits for, unless that is empty. */
        record Accepted(String job, String waitsFor) implements Submission {}

        /** The batch system is busy, or the user is at a limit, so it is worth asking again for as long as it takes. */
        record Later(String cause) implements Submission {}

        record Refused(String cause, boolean permanent) implements Submission {}
    }

    /**
     * A node's job, as the batch system has it now.
     *
     * @param detail why it waits, or how it has ended
     * @param startsIn the batch system's estimate in seconds, or NaN
     * @param secondsLeft of its time limit, or NaN if that is not known
     */
    record Job(Node node, String id, State state, String detail, double startsIn, double secondsLeft) {
        public enum State {
            PENDING,
            RUNNING,
            /** It is pending, and will stay so for ever. */
            IMPOSSIBLE,
            ENDED,
            OUT_OF_MEMORY
        }

        Job(Node node, String id, State state, String detail) {
            this(node, id, state, detail, Double.NaN, Double.NaN);
        }

        public boolean lacksJava() {
            return detail.contains(JavaRuntime.MISSING);
        }

        public boolean hasEnded() {
            return state == State.ENDED || state == State.OUT_OF_MEMORY;
        }
    }

    /** The provider that the sites file asks for. */
    static NodeProvider of(AgentLauncher launcher) {
        Access.Agents agents = launcher.config.access().agents();
        if (agents instanceof Access.InSlurmJobs) {
            return new SlurmProvider(launcher);
        } else if (agents instanceof Access.ByCommand) {
            return new CommandProvider(launcher);
        } else if (launcher.login instanceof GatewayPod gateway) {
            return new KubernetesProvider(launcher, gateway);
        }
        return agents instanceof Access.ByHand ? new ManualProvider(launcher) : new SshProvider(launcher);
    }

    /** Comes before all else, once the gateway is up. */
    void prepare(AgentLauncher.Gateway gateway) throws IOException;

    /** Starts the nodes, or asks for them. They are of one shape. Those that it does not get to are left out. */
    Map<Node, Submission> submit(List<Node> nodes) throws IOException, InterruptedException;

    /** Whether it has a queue, which {@link #poll} lists in one call. Otherwise it is asked only about nodes in doubt. */
    default boolean hasQueue() {
        return false;
    }

    /** The state of these jobs, and any others of this run that have not ended. */
    default List<Job> poll(Map<Node, String> jobs) throws IOException {
        return List.of();
    }

    /** Whether {@link #cancel} takes the node's job out of the queue. */
    default boolean canWithdraw(Node node) {
        return false;
    }

    default void cancel(Map<Node, String> jobs) throws IOException {}

    /** Bash that cancels all jobs. The gateway runs it when it exits, so it also works after the coordinator is lost. */
    default String cancelScript() {
        return "";
    }

    /** Sends the site a Java runtime, for nodes that lack what its login host has. */
    default void addJava() throws IOException {}

    /** Checks as much as it can without starting a node. */
    default void check() throws IOException {}
}
