package dev.farflow.internal.site;

import dev.farflow.internal.document.Mapping;
import dev.farflow.internal.document.Value;
import dev.farflow.internal.pattern.ConfinementRule;
import dev.farflow.internal.pattern.PathPattern;
import dev.farflow.internal.storage.Address;
import dev.farflow.internal.workflow.Uris;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the entries under {@code sites}. */
final class SiteReader {
    private static final List<String> KEYS = List.of(
            "slots",
            "nodes",
            "memory",
            "resources",
            "speed",
            "setup",
            "scratch",
            "store",
            "data",
            "ssh",
            "sshClient",
            "slurm",
            "launch",
            "kubernetes",
            "java",
            "javaToShip",
            "dedicated",
            "containers",
            "software",
            "storage",
            "confine",
            "release");

    private static final double MAX_SPEED = 1e6;

    private static final Pattern STORAGE = Pattern.compile("(?s)/.*|[a-z][a-z0-9+.-]*://.+");

    private final Path folder;
    private final AccessReader accessReader;
    private final ShapeReader shapeReader = new ShapeReader();

    SiteReader(Mapping root, Path folder) {
        this.folder = folder;
        accessReader = new AccessReader(root, folder);
    }

    Site read(Value entry, int index) {
        String name = ShapeReader.checkName(entry.key(), entry);
        entry.mappingOrEmpty().find("cores").ifPresent(cores -> {
            throw cores.error("a site gives the cores of each node as slots; did you mean 'slots'?");
        });
        Mapping site = entry.mappingOrEmpty().allowOnly(KEYS);
        Optional<Access> access = accessReader.read(site);

        boolean remote = access.isPresent();
        String data = data(site, remote);
        List<Shape> shapes = shapeReader.read(site, index, remote);
        Site read = new Site(
                index,
                name,
                Site.nodesOf(shapes),
                shapes,
                site.find("speed").map(SiteReader::speed).orElse(1.0),
                site.find("setup").map(Value::text).orElse(null),
                folder(site, "scratch", remote),
                data,
                site.find("storage").map(SiteReader::storage).orElse(null),
                // Any other path is known only once the site has been asked.
                confinement(site).withBase(data != null && STORAGE.matcher(data).matches() ? data : ""),
                software(site, remote),
                access.orElse(null),
                site.location());
        read.loginNode().ifPresent(login -> shapeReader.add(site, login));
        return read;
    }

    private SiteSoftware software(Mapping site, boolean remote) {
        Optional<Value> containers = site.find("containers");
        if (containers.isPresent()
                && !SiteSoftware.RUNTIMES.contains(containers.get().text())) {
            throw containers.get().mismatch("one of " + String.join(", ", SiteSoftware.RUNTIMES));
        }
        return new SiteSoftware(
                folder(site, "software", remote),
                containers.map(Value::text).orElse(null),
                SiteSoftware.DEFAULT.programs());
    }

    private static double speed(Value value) {
        double speed = value.number();
        if (speed < 1 / MAX_SPEED || speed > MAX_SPEED) {
            throw value.mismatch("a number from 0.000001 to 1000000, such as 1.5");
        }
        return speed;
    }

    /** Reads a folder setting. A remote site's path is not resolved here, since its home directory is unknown. */
    private @Nullable String folder(Mapping site, String key, boolean remote) {
        // YAML takes a lone ~ for null, but here it is the home directory.
        Optional<Value> value = site.findEvenIfNull(key)
                .filter(path -> !path.isNull() || path.text().equals("~"));
        if (value.isEmpty()) {
            return null;
        }
        if (value.get().text().isEmpty()) {
            throw value.get().mismatch("a path");
        }
        return remote
                ? value.get().text()
                : ThisMachine.path(value.get(), folder).toString();
    }

    private static String storage(Value storage) {
        if (!STORAGE.matcher(storage.text()).matches()) {
            throw storage.mismatch("an absolute path or a URL such as gfarm:///astro/me");
        }
        if (Address.isUri(storage.text())) {
            FileValues.writable(storage);
        }
        return storage.text();
    }

    private @Nullable String data(Mapping site, boolean remote) {
        Value uri =
                site.find("data").filter(value -> Address.isUri(value.text())).orElse(null);
        if (uri == null) {
            return folder(site, "data", remote);
        } else if (Uris.isWeb(uri.text())) {
            throw uri.error("a web server cannot be listed; data must be a folder, or a gfarm, hdfs, s3 or sftp URI");
        }
        return FileValues.address(uri).toString();
    }

    private static ConfinementRule confinement(Mapping site) {
        // An empty key is refused, since a list that was meant to be there would leave the files free to go.
        List<String> confine =
                site.findEvenIfNull("confine").map(SiteReader::patterns).orElse(List.of());
        Optional<Value> release = site.find("release");
        if (release.isPresent() && site.find("confine").isEmpty()) {
            throw release.get()
                    .error(
                            "release makes exceptions to confine, which this site lacks; to let only these files leave, add confine: [\"*\"]");
        }
        return ConfinementRule.of(confine, release.map(SiteReader::patterns).orElse(List.of()));
    }

    private static List<String> patterns(Value list) {
        return FileValues.patterns(list).stream().map(PathPattern::toString).toList();
    }
}
