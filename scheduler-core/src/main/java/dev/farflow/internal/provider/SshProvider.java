package dev.farflow.internal.provider;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.content.Trees;
import dev.farflow.internal.coordinator.Submission;
import dev.farflow.internal.rpc.SupersededException;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.ssh.Login;
import dev.farflow.internal.ssh.LoginRefusedException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** Logs in to each named node through the login host, and starts its agent. */
final class SshProvider implements NodeProvider {
    /** By default sshd refuses more than ten logins that are under way at once. */
    private static final int LOGINS_AT_ONCE = 6;

    private final AgentLauncher launcher;
    private final Set<Node> started = ConcurrentHashMap.newKeySet();
    private AgentLauncher.@Nullable Gateway gateway;

    SshProvider(AgentLauncher launcher) {
        this.launcher = launcher;
    }

    @Override
    public void prepare(AgentLauncher.Gateway started) {
        gateway = started;
    }

    /** At first, an agent that an earlier coordinator started for this gateway is kept. Later, any is replaced. */
    @Override
    public Map<Node, Submission> submit(List<Node> nodes) throws IOException, InterruptedException {
        Semaphore logins = new Semaphore(LOGINS_AT_ONCE);
        Map<Node, Submission> answers = new ConcurrentHashMap<>();
        ParallelCalls.runAll(nodes, node -> {
            logins.acquire();
            try (Login login = launcher.login.through(node.name())) {
                launcher.startNode(login, launcher.config.ordinalOf(node), requireNonNull(gateway), !started.add(node));
                answers.put(node, new Submission.Accepted(UUID.randomUUID().toString(), ""));
            } catch (SupersededException e) {
                throw e;
            } catch (IOException e) {
                answers.put(node, new Submission.Refused(Trees.describe(e), e instanceof LoginRefusedException));
            } finally {
                logins.release();
            }
        });
        return answers;
    }

    @Override
    public List<Job> poll(Map<Node, String> jobs) {
        List<Job> ended = new ArrayList<>();
        jobs.forEach((node, id) -> {
            try (Login login = launcher.login.through(node.name())) {
                if (!launcher.isNodeAlive(login, launcher.config.ordinalOf(node))) {
                    ended.add(new Job(node, id, Job.State.ENDED, "its agent has ended"));
                }
            } catch (IOException e) {
                // A host that is down is given up for its silence.
            }
        });
        return ended;
    }
}
