package dev.farflow.internal.runtime;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.pattern.ConfinementRule;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.shell.Hosts;
import dev.farflow.internal.software.SoftwareCache;
import dev.farflow.internal.storage.Address;
import dev.farflow.internal.storage.StalledException;
import dev.farflow.internal.storage.Storages;
import dev.farflow.internal.storage.Watchdog;
import dev.farflow.internal.store.SitePolicy;
import dev.farflow.internal.store.StoreBacking;
import dev.farflow.internal.store.StoreLayout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The site's scratch, data and stores as paths on this host. */
final class NodePaths {
    private static final String DEFAULT_SCRATCH = "~/.cache/farflow/stores";
    private static final Pattern VARIABLE = Pattern.compile("\\$(\\w+)|\\$\\{(\\w+)}");

    private final Rpc.AgentConfig config;

    NodePaths(Rpc.AgentConfig config) {
        this.config = config;
    }

    /** The folder that holds the stores: the site's storage if that is mounted, and otherwise its scratch. */
    Path scratch() throws IOException {
        Optional<Address> mounted = storage().filter(Address::isMounted);
        if (mounted.isPresent()) {
            return Path.of(mounted.get().path());
        }
        boolean usable = !config.getScratch().isEmpty() && (!isLoginNode() || canWriteTo(config.getScratch()));
        return expand(usable ? config.getScratch() : DEFAULT_SCRATCH);
    }

    private boolean isLoginNode() {
        return config.getLoginNode() && !config.hasGateway();
    }

    /** A scratch folder may exist only on compute nodes, or be named by a variable that only a job has. */
    private static boolean canWriteTo(String scratch) throws StalledException {
        try {
            Path path = expand(scratch);
            return Watchdog.call(path.toString(), progress -> freeBytes(path)) >= 0;
        } catch (StalledException e) {
            throw e;
        } catch (IOException e) {
            return false;
        }
    }

    Path software() throws IOException {
        return expand(config.getSoftware().isEmpty() ? SoftwareCache.DEFAULT_FOLDER : config.getSoftware());
    }

    private Path loginHostMark() throws IOException {
        return store(config.getFirstNode() + config.getNodesCount() - 1).resolve("host");
    }

    /** Has the login node name its host in its store, for {@link #isShared}. */
    void markLoginHost() throws IOException {
        if (isLoginNode()) {
            Files.writeString(loginHostMark(), Hosts.ownName());
        }
    }

    /** Whether this is a batch node that sees the login node's store from another host, so that the disk is shared. */
    boolean isShared() throws IOException {
        return config.getLoginNode()
                && config.getStorage().isEmpty()
                && Files.exists(loginHostMark())
                && !Files.readString(loginHostMark()).equals(Hosts.ownName());
    }

    /** Those of the site's stores that this host sees, and that hold anything. */
    Rpc.StoreLists listStores() throws IOException {
        Rpc.StoreLists.Builder lists = Rpc.StoreLists.newBuilder();
        Path folder = scratch().resolve(config.getFolder());
        for (int i = 0; i < config.getNodesCount(); i++) {
            Map<String, Long> holdings = StoreLayout.holdings(folder.resolve(config.getNodes(i)));
            if (!holdings.isEmpty()) {
                lists.putStores(
                        config.getFirstNode() + i,
                        Rpc.ReplicaList.newBuilder().putAllSizes(holdings).build());
            }
        }
        return lists.build();
    }

    /** Empty if the site has none. */
    String data() throws IOException {
        String data = config.getData();
        return data.isEmpty() || Address.isUri(data) ? data : expand(data).toString();
    }

    SitePolicy policy() throws IOException {
        ConfinementRule rule = ConfinementRule.of(config.getConfineList(), config.getReleaseList());
        String data = data();
        return new SitePolicy(
                data.startsWith("/") ? rule.withBase(Path.of(data)) : rule.withBase(data),
                List.of(config.getData(), config.getStorage()),
                false);
    }

    Path store(int node) throws IOException {
        return scratch().resolve(config.getFolder()).resolve(config.getNodes(node - config.getFirstNode()));
    }

    private Optional<Address> storage() throws IOException {
        String storage = config.getStorage();
        return storage.isEmpty()
                ? Optional.empty()
                : Optional.of(Address.parse(
                        Address.isUri(storage) ? storage : expand(storage).toString()));
    }

    StoreBacking backing() throws IOException {
        Optional<Address> storage = storage();
        if (storage.isEmpty() && (isLoginNode() || isShared())) {
            return new StoreBacking.SharedDisk(
                    scratch().resolve(config.getFolder()), config.getFirstNode(), config.getNodesList());
        }
        return storage.isEmpty()
                ? new StoreBacking.None()
                : StoreBacking.in(
                        storage.get().resolve(config.getFolder()),
                        config.getFirstNode(),
                        config.getNodesList(),
                        Hosts.ownName());
    }

    /** Makes this user's private folder in scratch, and leaves scratch and storage usable by other users. */
    void claim() throws IOException {
        PrivateFolder.claim(scratch().resolve(Path.of(config.getFolder()).getName(0)));
        Optional<Address> storage = storage();
        if (storage.isPresent()) {
            Storages.of(storage.get()).makeShared(storage.get());
        }
    }

    StoreAccess access(int node) throws IOException {
        return new StoreAccess(store(node), backing(), policy().rule());
    }

    /** The free space in scratch, which need not exist yet, or -1 if it cannot be written. */
    long freeBytes() throws IOException {
        Path scratch = scratch();
        return Watchdog.call(scratch.toString(), progress -> freeBytes(scratch));
    }

    private static long freeBytes(Path scratch) throws IOException {
        Path existing = scratch;
        while (!Files.exists(existing)) {
            existing = requireNonNull(existing.getParent());
        }
        return Files.isDirectory(existing) && Files.isWritable(existing)
                ? Files.getFileStore(existing).getUsableSpace()
                : -1;
    }

    /** Expands {@code ~} and variables as a shell would. A relative path starts at the home directory. */
    static Path expand(String path) throws IOException {
        Matcher variable = VARIABLE.matcher(path.replaceFirst("^~(/+|$)", ""));
        StringBuilder expanded = new StringBuilder();
        while (variable.find()) {
            String name = Objects.requireNonNullElse(variable.group(1), variable.group(2));
            String value = System.getenv(name);
            if (value == null || value.isEmpty()) {
                throw new IOException(
                        path + " uses $" + name + ", which is not set there; export it in the site's setup");
            }
            variable.appendReplacement(expanded, Matcher.quoteReplacement(value));
        }
        String home = Objects.requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home"));
        return Path.of(home).resolve(variable.appendTail(expanded).toString()).normalize();
    }
}
