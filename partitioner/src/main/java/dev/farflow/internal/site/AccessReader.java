package dev.farflow.internal.site;

import dev.farflow.internal.document.Mapping;
import dev.farflow.internal.document.Scalar;
import dev.farflow.internal.document.Sequence;
import dev.farflow.internal.document.Value;
import dev.farflow.internal.unit.Units;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the keys that say how a site is reached. */
final class AccessReader {

    private static final Duration DEFAULT_LEASE = Duration.ofMinutes(10);
    private static final Pattern SSH_HOST =
            Pattern.compile("(?:[^\\s-]\\S{0,254}@)?(?:\\w[\\w.-]{0,254}|\\[[\\w:.%]{2,64}])(?::(\\d{1,5}))?");

    private final Duration lease;
    private final Path sshConfig;
    private final Path folder;

    /** Reads the settings that apply to all sites from the top level of the file. */
    AccessReader(Mapping root, Path folder) {
        this.folder = folder;
        lease = root.find("lease").map(AccessReader::lease).orElse(DEFAULT_LEASE);
        sshConfig = root.find("sshConfig")
                .map(value -> ThisMachine.path(value, folder))
                .orElseGet(() -> ThisMachine.home().resolve(".ssh/config"));
    }

    /** Reads one site's access. Returns empty for a local site. */
    Optional<Access> read(Mapping site) {
        Optional<String> ssh = site.findEvenIfNull("ssh").map(AccessReader::host);
        Optional<Value> client = site.find("sshClient");
        if (client.isPresent()
                && !List.of("builtin", "openssh").contains(client.get().text())) {
            throw client.get().mismatch("builtin or openssh");
        }
        Access.Java java = new Access.Java(
                site.find("java").map(Value::text).orElse(null),
                site.find("javaToShip")
                        .map(value -> ThisMachine.path(value, folder))
                        .orElse(null));
        return launcher(site)
                .map(launcher -> agents(launcher, ssh.isPresent()))
                .or(() -> ssh.map(host -> withoutLauncher(site)))
                .map(agents -> new Access(
                        ssh.orElse(null),
                        client.filter(name -> name.text().equals("openssh")).isPresent(),
                        sshConfig,
                        java,
                        lease,
                        agents,
                        site.find("dedicated").map(Value::flag).orElse(false)));
    }

    /** The one entry that says how the site's agents are started, if it has one. */
    static Optional<Value> launcher(Mapping site) {
        List<Value> given = Stream.of(
                        site.findEvenIfNull("slurm"), site.find("launch"), site.findEvenIfNull("kubernetes"))
                .flatMap(Optional::stream)
                .toList();
        if (given.size() > 1) {
            throw given.get(1)
                    .error("a site's agents are started by either "
                            + given.get(0).key() + " or " + given.get(1).key() + ", not both");
        }
        return given.stream().findFirst();
    }

    private static Access.Agents agents(Value launcher, boolean hasSsh) {
        return switch (launcher.key()) {
            case "slurm" -> new Access.InSlurmJobs();
            case "launch" ->
                launcher instanceof Scalar && launcher.text().equals("manual")
                        ? new Access.ByHand()
                        : new Access.ByCommand();
            default -> {
                if (hasSsh) {
                    throw launcher.error(
                            "a kubernetes site is reached with kubectl from this machine, so it takes no ssh");
                }
                yield new Access.InPods(ofCluster(launcher, "context"), ofCluster(launcher, "namespace"));
            }
        };
    }

    /** Any of the shapes may give it, but they cannot differ. */
    private static @Nullable String ofCluster(Value kubernetes, String key) {
        List<String> given = ShapeReader.entries(kubernetes).stream()
                .flatMap(shape -> shape.find(key).stream())
                .map(Value::text)
                .distinct()
                .toList();
        if (given.size() > 1) {
            throw kubernetes.error("the shapes of one site share their " + key + "; make a site for each of "
                    + String.join(" and ", given));
        }
        return given.isEmpty() ? null : given.get(0);
    }

    private static Access.Agents withoutLauncher(Mapping site) {
        Optional<Value> nodes = site.find("nodes");
        return nodes.filter(AccessReader::holdsNames).isPresent()
                ? new Access.OnNamedHosts()
                : new Access.OnLoginHost(nodes.isPresent() || site.find("slots").isPresent());
    }

    /** Whether a site's {@code nodes} value lists names, rather than giving a count. */
    static boolean holdsNames(Value nodes) {
        return nodes instanceof Sequence || !nodes.text().matches("\\s*[-+\\d.]+\\s*");
    }

    private static Duration lease(Value value) {
        Duration lease = duration(value);
        if (lease.toSeconds() < 1 || lease.toDays() > 365) {
            throw value.mismatch("a time from 1s to a year, such as 10m");
        }
        return lease;
    }

    static Duration duration(Value value) {
        return Duration.ofMillis(Math.round(value.as(Units::parseSecondsWithUnit) * 1000));
    }

    private static String host(Value ssh) {
        Matcher host = SSH_HOST.matcher(ssh.text());
        if (ssh.isNull() || !host.matches() || (host.group(1) != null && !isPort(Integer.parseInt(host.group(1))))) {
            throw ssh.mismatch("a host as ssh knows it, or user@host:port");
        }
        return ssh.text();
    }

    private static boolean isPort(int number) {
        return number >= 1 && number <= 65_535;
    }
}
