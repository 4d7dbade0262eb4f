package dev.farflow.internal.provider;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Ints;
import dev.farflow.internal.pattern.PathPattern;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.site.Access;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Site;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * What one coordinator starts one site's gateway and nodes with.
 *
 * @param credentials the site's key, with everyone's certificate
 * @param owner a name for the state folder, which keeps its files and jobs at the site apart from those of any other
 * @param visit the agents run no task, and have their own folder, so they can run beside those of a run
 */
public record LaunchConfig(Site site, Rpc.Credentials credentials, Rpc.Epoch epoch, String owner, boolean visit) {
    /** No coordinator returns to a visit's agents, so their lease need only outlast a stall of a busy host. */
    private static final Duration VISIT_LEASE = Duration.ofMinutes(2);

    /**
     * A digest of all that agents are started with. Those of a killed run can be taken over only if it is unchanged.
     *
     * @param inherited the caller's variables that tasks name. An agent that was started from this machine with other values would mistake those for its site's own
     */
    public static String fingerprint(List<Site> sites, Map<String, String> inherited) throws IOException {
        Hasher hasher = Hashing.sha256().newHasher().putUnencodedChars(inherited.toString());
        for (Site site : sites) {
            hasher.putUnencodedChars(Arrays.asList(
                            site.name(),
                            site.shapes(),
                            site.software().folder(),
                            site.setup(),
                            site.scratch(),
                            site.data(),
                            site.storage(),
                            site.confinement(),
                            site.access(),
                            new AgentJars(site).classpath())
                    .toString());
        }
        return hasher.hash().toString();
    }

    Access access() {
        return requireNonNull(site.access());
    }

    /** Its number within the site, from 1. */
    int ordinalOf(Node node) {
        return node.index() - site.nodes().get(0).index() + 1;
    }

    Node nodeAt(int ordinal) {
        return site.nodes().get(ordinal - 1);
    }

    /** The node that the gateway itself is, if any. */
    public Optional<Node> gatewayNode() {
        return isSingleHost() ? Optional.of(site.nodes().get(0)) : site.loginNode();
    }

    /** Whether the gateway is also the site's only node. */
    public boolean isSingleHost() {
        return access().agents() instanceof Access.OnLoginHost;
    }

    public Duration lease() {
        return visit ? VISIT_LEASE : access().lease();
    }

    /** Stands for the keys. An agent that was started with another token cannot be talked to, and must be replaced. */
    String token() {
        return Hashing.sha256()
                .hashBytes(credentials.getCoordinator().toByteArray())
                .toString()
                .substring(0, 16);
    }

    /** The name of the gateway's run folder and of the batch jobs. */
    String name() {
        return owner + "-" + site.name() + (visit ? "-" + token() : "");
    }

    /** The gateway's run folder, relative to the home directory. The gateway removes it when it exits. */
    String runFolder() {
        return AgentJars.CACHE + "/runs/" + name();
    }

    /** Sets {@code $folder} to the run folder, and ends the script at this point if another coordinator has the site. */
    RemoteScript fenced(RemoteScript script) {
        return script.set("folder", runFolder()).withEpoch(epoch).add("farflow_exit_if_superseded");
    }

    Rpc.AgentConfig.Builder agentConfig() {
        return Rpc.AgentConfig.newBuilder()
                .setCredentials(credentials)
                .setEpoch(epoch)
                .setSite(site.index())
                .setLeaseMillis(lease().toMillis())
                .setScratch(Objects.toString(site.scratch(), ""))
                .setData(Objects.toString(site.data(), ""))
                .setStorage(Objects.toString(site.storage(), ""))
                .addAllConfine(Lists.transform(site.confinement().confinePatterns(), PathPattern::toString))
                .addAllRelease(Lists.transform(site.confinement().releasePatterns(), PathPattern::toString))
                .setFolder(owner + "/" + site.name())
                .setFirstNode(site.nodes().get(0).index())
                .addAllNodes(Lists.transform(site.allNodes(), Node::name))
                .addAllGpus(Lists.transform(
                        site.allNodes(), node -> Ints.saturatedCast(node.size().gpus())))
                .setLoginNode(site.loginNode().isPresent())
                .setSharedSlots(
                        site.hasQueuedNodes() || access().dedicated()
                                ? 0
                                : site.nodes().get(0).slots())
                .setSoftware(Objects.toString(site.software().folder(), ""))
                .setSingleHost(isSingleHost())
                .setVisit(visit);
    }
}
