package dev.farflow.internal.storage;

import com.google.common.base.Splitter;
import dev.farflow.internal.ssh.ReservedPort;
import java.io.IOException;
import java.net.Proxy;
import java.net.URL;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A MinIO server on loopback, with one bucket. */
final class Minio implements AutoCloseable {
    static final String BUCKET = "test";
    static final String REGION = "lab-1";
    static final String SECRET = "not-to-be-shown";

    private final Process process;
    private final ReservedPort reserved = new ReservedPort();
    final int port = reserved.number;

    static boolean isInstalled() {
        return Splitter.on(':')
                .splitToStream(System.getenv("PATH"))
                .anyMatch(folder -> Files.isExecutable(Path.of(folder, "minio")));
    }

    Minio(Path folder) throws IOException {
        Path log = folder.resolve("log");
        ProcessBuilder builder = new ProcessBuilder(
                        "minio", "server", "--quiet", "--address", "127.0.0.1:" + port, folder + "/data")
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().keySet().retainAll(List.of("PATH"));
        builder.environment()
                .putAll(Map.of(
                        "HOME",
                        folder.toString(),
                        "MINIO_ROOT_USER",
                        "tester",
                        "MINIO_ROOT_PASSWORD",
                        SECRET,
                        "MINIO_SITE_REGION",
                        REGION,
                        "MINIO_BROWSER",
                        "off",
                        "MINIO_UPDATE",
                        "off"));
        process = builder.start();
        try {
            while (process.isAlive() && !isReady()) {
                Thread.sleep(50);
            }
            client(Map.of()).send(new S3Request("PUT", ""));
        } catch (IOException | InterruptedException e) {
            process.destroyForcibly();
            throw new IOException("MinIO did not start: " + Files.readString(log), e);
        }
    }

    /** MinIO takes requests before all its parts have started. */
    private boolean isReady() throws IOException {
        URL health = new URL("http://127.0.0.1:" + port + "/minio/health/cluster");
        URLConnection connection = health.openConnection(Proxy.NO_PROXY);
        connection.setReadTimeout(5000);
        try {
            connection.getInputStream().close();
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    Map<String, String> environment(Map<String, String> changes) {
        Map<String, String> environment = new HashMap<>(Map.of(
                "HOME",
                "/nonexistent",
                "AWS_ENDPOINT_URL",
                "http://127.0.0.1:" + port,
                "AWS_REGION",
                REGION,
                "AWS_ACCESS_KEY_ID",
                "tester",
                "AWS_SECRET_ACCESS_KEY",
                SECRET));
        environment.putAll(changes);
        return environment;
    }

    S3Client client(Map<String, String> changes) throws IOException {
        return new S3Client(BUCKET, environment(changes), new AwsKeySource(environment(changes)));
    }

    long pid() {
        return process.pid();
    }

    @Override
    public void close() throws IOException {
        process.destroyForcibly().onExit().join();
        reserved.close();
    }
}
