package dev.farflow.internal.provider;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.hash.Hashing;
import com.google.common.io.ByteSource;
import com.google.common.io.MoreFiles;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.ssh.Login;
import dev.farflow.internal.state.SiteStorage;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The jars that a gateway or node needs. A site keeps each under its digest, so only new ones are copied. */
final class AgentJars {
    /** Relative to the home directory. */
    static final String CACHE = ".cache/farflow";

    /** One class from each jar. */
    private static final List<String> LIBRARIES = List.of(
            "dev.farflow.internal.runtime.AgentMain",
            "dev.farflow.internal.content.Trees",
            "com.google.common.base.Strings",
            "com.google.common.util.concurrent.internal.InternalFutures",
            "com.google.gson.Gson",
            "com.google.protobuf.ByteString",
            "com.sun.jna.Native",
            "io.grpc.Status",
            "io.grpc.internal.GrpcUtil",
            "io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder",
            "io.grpc.protobuf.lite.ProtoLiteUtils",
            "io.grpc.stub.StreamObserver",
            "io.grpc.util.ForwardingLoadBalancer",
            "io.perfmark.PerfMark",
            "org.mozilla.javascript.Context");

    private static final Logger LOG = LoggerFactory.getLogger(AgentJars.class);
    private static final Map<Path, String> NAMES = new ConcurrentHashMap<>();

    /** The local jars, by their paths at the site. */
    private final Map<String, Path> jars = new LinkedHashMap<>();

    /** With the jars that the site's storage needs. */
    AgentJars(Site site) throws IOException {
        this(SiteStorage.libraries(site));
    }

    /** With the jars of these further classes. */
    AgentJars(Collection<String> further) throws IOException {
        for (String library : Iterables.concat(LIBRARIES, further)) {
            Path jar = jarOf(library);
            jars.put(NAMES.computeIfAbsent(jar, AgentJars::nameOf), jar);
        }
    }

    private static Path jarOf(String className) throws IOException {
        URL place = AgentJars.class.getClassLoader().getResource(className.replace('.', '/') + ".class");
        if (place == null || !(place.openConnection() instanceof JarURLConnection jar)) {
            throw new IOException("remote sites need " + className + " in a jar on the class path");
        }
        return Path.of(URI.create(jar.getJarFileURL().toString()));
    }

    private static String nameOf(Path jar) {
        try {
            return CACHE + "/lib/"
                    + MoreFiles.asByteSource(jar)
                            .hash(Hashing.sha256())
                            .toString()
                            .substring(0, 32) + ".jar";
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Relative to the home directory. */
    String classpath() {
        return String.join(":", jars.keySet());
    }

    void install(Login login) throws IOException {
        List<String> missing = new RemoteScript()
                .add("cd && for jar in " + String.join(" ", jars.keySet()) + "; do [[ -e $jar ]] || echo $jar; done")
                .runOn(login)
                .lines()
                .filter(jars::containsKey)
                .toList();
        if (missing.isEmpty()) {
            return;
        }
        LOG.debug("copying {} of the agent's {} jars", missing.size(), jars.size());
        // Nodes that share a home directory may do this at the same time.
        RemoteScript copy = new RemoteScript()
                .add("set -e; cd; umask 077; mkdir -p " + CACHE + "/lib; draft=$(mktemp " + CACHE
                        + "/lib/draft.XXXXXX); trap 'rm -f $draft' EXIT");
        List<ByteSource> contents = new ArrayList<>();
        for (String name : missing) {
            Path jar = requireNonNull(jars.get(name));
            copy.add("head -c %1$d >$draft; (($(wc -c <$draft) == %1$d)); mv $draft %2$s"
                    .formatted(Files.size(jar), name));
            contents.add(MoreFiles.asByteSource(jar));
        }
        try (InputStream all = ByteSource.concat(contents).openStream()) {
            copy.runOn(login, all);
        }
    }
}
