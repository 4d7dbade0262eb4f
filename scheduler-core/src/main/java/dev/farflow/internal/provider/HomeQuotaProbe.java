package dev.farflow.internal.provider;

import com.google.common.base.Splitter;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.ssh.Login;
import dev.farflow.internal.storage.Address;
import dev.farflow.internal.unit.Units;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Warns when a remote site's stores would lie in a home directory with little room, and suggests a better folder. It
 * asks only the login host, whose home directory the nodes share, so it needs no batch job.
 */
final class HomeQuotaProbe {
    private static final long ENOUGH_BYTES = 50_000_000_000L;
    static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final String DEFAULT_SCRATCH = "~/" + AgentJars.CACHE + "/stores";

    /**
     * The room in one folder.
     *
     * @param byQuota whether a quota leaves less than the file system does
     * @param path with links resolved
     * @param name how a sites file would name the folder, such as {@code $SCRATCH}
     */
    private record Folder(long freeBytes, boolean byQuota, String path, String name) {
        static Folder of(List<String> fields) {
            return new Folder(
                    Long.parseLong(fields.get(1)) * 1024,
                    fields.get(2).equals("quota"),
                    fields.get(3),
                    fields.get(fields.size() - 1));
        }
    }

    private HomeQuotaProbe() {}

    static List<String> warnings(Site site, Login login, Duration patience) throws IOException {
        Optional<String> mounted = Optional.ofNullable(site.storage())
                .map(Address::parse)
                .filter(Address::isMounted)
                .map(Address::path);
        List<List<String>> lines = RemoteScript.afterSetup(site)
                .set("stores", mounted.orElse(Objects.requireNonNullElse(site.scratch(), DEFAULT_SCRATCH)))
                .set("enough", ENOUGH_BYTES / 1024)
                .set("patience", patience.toSeconds())
                .include("home-quota.sh")
                .runOn(login)
                .lines()
                .map(Splitter.on('\t')::splitToList)
                .toList();
        List<Folder> offers =
                startingWith("offer", lines).stream().map(Folder::of).toList();
        List<String> warnings = new ArrayList<>();
        for (List<String> fields : startingWith("home", lines)) {
            Folder home = Folder.of(fields);
            warnings.add("the stores would lie in your home directory, at " + home.path() + ", where "
                    + (home.byQuota() ? "your quota leaves" : "the file system has") + " only "
                    + Units.formatBytes(home.freeBytes()) + ". " + advice(best(offers, home), mounted.isPresent()));
        }
        for (List<String> fields : startingWith("hung", lines)) {
            warnings.add("the stores may have less room than it seems: '" + fields.get(1) + "' gave no answer in "
                    + patience.toSeconds() + " s");
        }
        return warnings;
    }

    private static List<List<String>> startingWith(String word, List<List<String>> lines) {
        return lines.stream().filter(fields -> fields.get(0).equals(word)).toList();
    }

    /** The offers come with scratch folders before work folders, so the first that is large enough wins. */
    private static Optional<Folder> best(List<Folder> offers, Folder home) {
        return offers.stream()
                .filter(offer -> offer.freeBytes() >= ENOUGH_BYTES)
                .findFirst()
                .or(() -> offers.stream().max(Comparator.comparingLong(Folder::freeBytes)))
                .filter(offer -> offer.freeBytes() > home.freeBytes());
    }

    /** A mounted {@code storage} holds the stores whatever {@code scratch} says, and must be an absolute path. */
    private static String advice(Optional<Folder> best, boolean inStorage) {
        String key = inStorage ? "storage" : "scratch";
        return best.map(folder -> folder.name() + " has " + Units.formatBytes(folder.freeBytes())
                        + "; to use it, give the site this line:\n" + key + ": "
                        + asYaml((inStorage ? folder.path() : folder.name()) + "/farflow"))
                .orElse("Look up the site's scratch file system in its guide, or with df -h there, and give the site a"
                        + " line such as:\n" + key + ": /path/to/scratch/farflow");
    }

    private static String asYaml(String path) {
        return path.matches("[\\w$~/.@-]+") ? path : "'" + path.replace("'", "''") + "'";
    }
}
