package dev.farflow.internal.provider;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.site.Access;
import dev.farflow.internal.site.ThisMachine;
import dev.farflow.internal.ssh.Login;
import dev.farflow.internal.ssh.Logins;
import dev.farflow.internal.unit.Units;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Java runtime for sites that have none that fits. It is cut from an installation on this machine, and sent once. */
final class JavaRuntime {
    /** What {@code agent.sh} prints where it finds no Java. */
    static final String MISSING = "it has no Java 17 or later";

    private static final String MODULES =
            "java.base,java.logging,java.naming,java.sql,java.xml,java.management,jdk.management,jdk.unsupported,jdk.crypto.ec,jdk.net,jdk.security.auth,java.security.jgss,java.security.sasl,java.net.http";
    private static final String ADVICE =
            "; load Java 17 or later in the site's setup, or name one for the site's system on this machine with javaToShip:";
    private static final Logger LOG = LoggerFactory.getLogger(JavaRuntime.class);

    /** Null for a coordinator that is not at home, and so cannot send it. */
    private final @Nullable Path home;

    private final String name;

    private JavaRuntime(String name) {
        this.name = name;
        home = null;
    }

    /** The one that has this {@link #folder} wherever it has been sent. */
    static JavaRuntime sentAs(String folder) {
        return new JavaRuntime(folder.substring(folder.lastIndexOf('/') + 1));
    }

    JavaRuntime(Access.Java java) {
        home = Objects.requireNonNullElse(java.toShip(), Path.of(System.getProperty("java.home")));
        File classes = home.resolve("lib/modules").toFile();
        name = Hashing.sha256()
                .hashString(
                        List.of(home, classes.length(), classes.lastModified(), MODULES)
                                .toString(),
                        UTF_8)
                .toString()
                .substring(0, 16);
    }

    /** Relative to the home directory. */
    String folder() {
        return AgentJars.CACHE + "/java/" + name;
    }

    /** Sends it, unless the host has it already. */
    void install(Login login) throws IOException {
        List<String> answer = new RemoteScript()
                .set("target", folder())
                .add("cd; uname -m; [[ ! -e $target/bin/java ]] || echo there")
                .runOn(login)
                .lines()
                .toList();
        if (answer.contains("there")) {
            return;
        } else if (home == null) {
            throw new IOException(
                    MISSING + ", and a coordinator that is at a site cannot send one; load one in the site's setup");
        }
        try {
            checkSystem(answer.get(0));
            Path archive = archive();
            LOG.info("sending a Java runtime of {}", Units.formatBytes(Files.size(archive)));
            try (InputStream bytes = Files.newInputStream(archive)) {
                new RemoteScript()
                        .set("target", folder())
                        .set("digest", MoreFiles.asByteSource(archive).hash(Hashing.sha256()))
                        .include("install-java.sh")
                        .runOn(login, bytes);
            }
        } catch (IOException e) {
            throw new IOException(
                    MISSING + ", and the one in " + home + " could not be put there: " + Trees.describe(e) + ADVICE, e);
        }
    }

    private void checkSystem(String machine) throws IOException {
        Properties release = new Properties();
        try (InputStream in = Files.newInputStream(requireNonNull(home).resolve("release"))) {
            release.load(in);
        }
        String system = (release.getProperty("OS_NAME", "Linux") + " on " + release.getProperty("OS_ARCH", machine))
                .replace("\"", "")
                .replace("amd64", "x86_64");
        if (!system.equals("Linux on " + machine)) {
            throw new IOException("it is for " + system + ", and the site has Linux on " + machine);
        }
    }

    /** Kept in this user's cache, since making it takes some seconds. */
    private Path archive() throws IOException {
        synchronized (JavaRuntime.class) {
            Path cache = ThisMachine.home().resolve(AgentJars.CACHE).resolve("java");
            Path archive = cache.resolve(name + ".tar.gz");
            if (!Files.exists(archive)) {
                Path draft = Files.createTempDirectory(Files.createDirectories(cache), "draft");
                try (Login here = Logins.local()) {
                    // Without jlink, or for another system, the installation goes whole but for its sources and tools.
                    new RemoteScript()
                            .set("home", home)
                            .set("draft", draft)
                            .set("modules", MODULES)
                            .add("""
                                    set -e
                                    unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS
                                    if "$home/bin/jlink" --add-modules "$modules" --strip-java-debug-attributes --no-header-files --no-man-pages --output "$draft/java" &>/dev/null; then
                                      home=$draft/java
                                    fi
                                    cd "$home"
                                    find -L bin/java conf lib release -type f ! -name src.zip ! -name 'classes*.jsa' -print0 | tar --null -T - -chzf "$draft/archive"
                                    """)
                            .runOn(here);
                    Files.move(draft.resolve("archive"), archive, StandardCopyOption.ATOMIC_MOVE);
                } finally {
                    Trees.tidyAway(draft);
                }
            }
            return archive;
        }
    }
}
