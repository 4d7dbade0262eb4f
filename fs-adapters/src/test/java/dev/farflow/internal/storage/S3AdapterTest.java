package dev.farflow.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.farflow.internal.content.Stamp;
import dev.farflow.internal.content.Trees;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("servers")
@EnabledIf(
        value = "dev.farflow.internal.storage.Minio#isInstalled",
        disabledReason = "minio is not on the PATH; scripts/setup --servers installs it if there is micromamba")
class S3AdapterTest extends WritableAdapterContract {
    /** The least that S3 allows. */
    private static final int PART_BYTES = 5 << 20;

    private static Minio minio;
    private static S3Bucket bucket;

    private final String prefix = UUID.randomUUID() + "/";
    private final S3Adapter adapter = adapterWith(Map.of());
    private FaultyProxy proxy;
    private S3Adapter proxied;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        minio = new Minio(folder);
        bucket = new S3Bucket(minio.client(Map.of()));
    }

    @AfterAll
    static void stop() throws IOException {
        minio.close();
    }

    @BeforeEach
    void startProxy() throws IOException {
        proxy = new FaultyProxy(minio.port);
        proxied = adapterWith(Map.of("http_proxy", "me:word@127.0.0.1:" + proxy.port(), "AWS_MAX_ATTEMPTS", "4"));
    }

    @AfterEach
    void stopProxy() throws IOException {
        proxy.close();
    }

    private static S3Adapter adapterWith(Map<String, String> changes) {
        return new S3Adapter(minio.environment(changes), PART_BYTES);
    }

    @Override
    FileSystemAdapter adapter() {
        return adapter;
    }

    @Override
    Address at(String name) {
        return Address.parse("s3://" + Minio.BUCKET + "/" + prefix + name);
    }

    @Override
    int publishedDirectoryMode() {
        return 0755;
    }

    /** As another tool would. */
    private String put(String name, String text) throws IOException {
        return bucket.client().send(new S3Request("PUT", prefix + name).withBody(S3Body.of(text)));
    }

    private List<String> keys() throws IOException {
        return bucket.listAll(prefix).objects().keySet().stream()
                .map(key -> key.substring(prefix.length()))
                .filter(key -> !key.isEmpty())
                .toList();
    }

    private Path randomFile(int bytes) throws IOException {
        byte[] content = new byte[bytes];
        new Random(bytes).nextBytes(content);
        return Files.write(fresh(), content);
    }

    private List<S3Xml> unfinishedUploads(String name) throws IOException {
        S3Request request = new S3Request("GET", "").withQuery("uploads", "").withQuery("prefix", prefix + name);
        return bucket.client().query(request, "ListMultipartUploadsResult").children("Upload");
    }

    @Test
    void readsWhatOtherToolsWroteAsFilesAndDirectories() throws IOException {
        List<String> names =
                List.of("a+b c", "line\nbreak\u0001", "<&>%2F", "x".repeat(S3Object.LINK_CONTENT.length()));
        for (String name : names) {
            put("data/sub/" + name, name);
        }
        put("data/folder/", "");

        Path copy = fetch(at("data"));

        assertThat(adapter.list(at("data"))).containsExactly("folder/", "sub/");
        assertThat(copy.resolve("folder")).isEmptyDirectory();
        assertThat(Stamp.of(copy.resolve("sub")).mode()).isEqualTo(0755);
        for (String name : names) {
            assertThat(Files.readString(copy.resolve("sub/" + name))).isEqualTo(name);
            assertThat(Stamp.of(copy.resolve("sub/" + name)).mode()).isEqualTo(0644);
        }
        adapter.delete(at("data"));
        assertThat(keys()).isEmpty();
    }

    @Test
    void publishesOrdinaryObjectsAndNothingElse() throws IOException {
        Path tree = tree();
        Files.createSymbolicLink(tree.resolve("link"), Path.of(".secret"));

        adapter.publish(tree, at("out/tree"), false);

        assertThat(keys())
                .containsExactly("out/tree/.secret", "out/tree/link", "out/tree/sub*/empty/", "out/tree/sub*/run");
        byte[] link = bucket.client()
                .send(
                        new S3Request("GET", prefix + "out/tree/link"),
                        response -> response.getInputStream().readAllBytes());
        assertThat(link).asString(UTF_8).isEqualTo("s");
    }

    @Test
    void listsDescribesAndDeletesOverAThousandKeysInFewRequests() throws IOException {
        List<String> names = IntStream.range(0, 1001).mapToObj(i -> "many/" + i).toList();
        Parallel.map(names, S3Bucket.THREADS, name -> put(name, ""));
        List<Address> addresses = names.stream().map(this::at).toList();

        assertThat(proxied.children(at("many"))).hasSize(1001).containsEntry("999", facts(at("many/999")));
        assertThat(proxied.describe(addresses)).hasSize(1001).containsEntry(at("many/0"), facts(at("many/0")));
        proxied.delete(addresses);

        assertThat(keys()).isEmpty();
        assertThat(proxy.requests).hasSizeLessThan(20);
    }

    @Test
    void goesOnAfterAnEmptyPage() throws IOException {
        put("folder/file", "text");
        String empty = "<ListBucketResult><IsTruncated>true</IsTruncated>"
                + "<NextContinuationToken>next</NextContinuationToken></ListBucketResult>";
        String last = "<ListBucketResult><Contents><Key>" + prefix + "folder/a+b</Key><Size>1</Size>"
                + "<LastModified>2020-01-01T00:00:00.000Z</LastModified></Contents></ListBucketResult>";
        proxy.inject(
                "list-type", 4, (head, server) -> FaultyProxy.reply(200, head.contains("token=next") ? last : empty));

        assertThat(proxied.list(at("folder"))).containsExactly("a+b");
    }

    @Test
    void aLargeFileGoesInPartsDespiteABusyServerAndLostReplies() throws IOException {
        Path file = Files.setAttribute(randomFile(2 * PART_BYTES + 1), "unix:mode", 0750);
        proxy.inject("partNumber=1", 1, FaultyProxy.error(503, "SlowDown"));
        proxy.inject("partNumber=2", 1, FaultyProxy.error(429, ""));
        proxy.inject("partNumber=3", 1, (head, server) -> "");
        proxy.inject("POST.*uploadId", 1, (head, server) -> server.call().substring(0, 0));
        proxy.inject("POST.*uploadId", 1, FaultyProxy.error(200, "InternalError"));

        proxied.upload(file, at("large"), null);

        assertThat(adapter.identify(at("large"))).isEqualTo(Trees.identify(file));
        assertThat(proxy.requests)
                .filteredOn(head -> head.contains("partNumber"))
                .hasSize(6);
        assertThat(proxy.requests).allMatch(head -> head.contains("Proxy-Authorization: Basic bWU6d29yZA=="));
    }

    @Test
    void aMultipartUploadIsAbortedAfterAFailureOrByTheNextAfterACrash() throws IOException {
        Path file = randomFile(PART_BYTES + 1);
        bucket.client().send(new S3Request("POST", prefix + "large").withQuery("uploads", ""));
        assertThat(unfinishedUploads("large")).hasSize(1);
        proxy.inject("partNumber=2", 1, FaultyProxy.error(403, "AccessDenied"));

        assertThatIOException()
                .isThrownBy(() -> proxied.publish(file, at("large"), false))
                .withMessageContainingAll(at("large").toString(), "AccessDenied");
        assertThat(unfinishedUploads("large")).isEmpty();
        assertThat(keys()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, PART_BYTES + 1})
    void publishingSparesAnObjectThatAppearsAtTheLastMoment(int bytes) throws IOException {
        Path file = randomFile(bytes);
        proxy.inject("PUT \\S+/file |POST.*uploadId", 1, (head, server) -> {
            put("file", "theirs");
            return server.call();
        });

        assertThatThrownBy(() -> proxied.publish(file, at("file"), false))
                .isInstanceOf(FileAlreadyExistsException.class);
        assertThat(fetch(at("file"))).hasContent("theirs");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, PART_BYTES + 1})
    void aConflictWithAnotherConditionalWriteStartsTheUploadAgain(int bytes) throws IOException {
        Path file = randomFile(bytes);
        proxy.inject("PUT \\S+/file |POST.*uploadId", 1, FaultyProxy.error(409, "ConditionalRequestConflict"));

        proxied.publish(file, at("file"), false);

        assertThat(adapter.identify(at("file")).digest())
                .isEqualTo(Trees.identify(file).digest());
        assertThat(proxy.requests)
                .filteredOn(head -> head.matches("(?s)(PUT \\S+/file |POST \\S+uploads=).*"))
                .hasSize(2);
        assertThat(unfinishedUploads("file")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, PART_BYTES + 1})
    void contentCarriesTheChecksumThatObjectLockRequires(int bytes) throws IOException {
        proxied.publish(randomFile(bytes), at("file"), false);

        // MinIO refuses a wrong one.
        assertThat(proxy.requests)
                .filteredOn(head -> head.startsWith("PUT"))
                .isNotEmpty()
                .allMatch(head -> head.contains("content-md5: "));
    }

    @ParameterizedTest
    @ValueSource(strings = {"RequestTimeout", "Throttling", "RequestLimitExceeded", "PriorRequestNotComplete"})
    void aPassingErrorIsKnownByItsCodeWhateverTheStatus(String code) throws IOException {
        put("folder/file", "text");
        proxy.inject("list-type", 1, FaultyProxy.error(400, code));

        assertThat(proxied.list(at("folder"))).containsExactly("file");
    }

    @Test
    void publishingKnowsItsOwnObjectAfterALostReply() throws IOException {
        proxy.inject("PUT", 1, (head, server) -> server.call().substring(0, 0));

        proxied.publish(Files.writeString(fresh(), "ours"), at("file"), false);

        assertThat(fetch(at("file"))).hasContent("ours");
    }

    @Test
    void aBrokenDownloadResumesUnlessTheObjectHasChanged() throws IOException {
        Path file = randomFile(1_000_000);
        store(file, at("file"));
        proxy.inject("GET", 5, (head, server) -> server.call().substring(0, 100_000));

        assertThat(proxied.identify(at("file"))).isEqualTo(Trees.identify(file));
        assertThat(proxy.requests)
                .filteredOn(head -> head.contains("range: bytes="))
                .hasSize(5);

        proxy.inject("GET", 1, (head, server) -> {
            String start = server.call().substring(0, 100_000);
            put("file", "x".repeat(1_000_000));
            return start;
        });
        assertThatIOException().isThrownBy(() -> proxied.identify(at("file"))).withMessageContaining("changed");
    }

    /** Leaves a flat tree as a crash would: two files are written, the third is refused, and so is the cleaning up. */
    private void crashWhilePublishing(Path tree) throws IOException {
        // The files go up side by side, in any order, and none starts after a failure.
        CountDownLatch written = new CountDownLatch(2);
        proxy.inject("PUT \\S+/sub/[ab] ", 2, (head, server) -> {
            String reply = server.call();
            written.countDown();
            return reply;
        });
        proxy.inject("PUT \\S+/run ", 1, (head, server) -> {
            written.await();
            return FaultyProxy.error(403, "AccessDenied").answer(head, server);
        });
        proxy.inject("^DELETE|POST.*delete", 1, FaultyProxy.error(403, "AccessDenied"));

        assertThatIOException().isThrownBy(() -> proxied.publish(tree, at("tree"), false));
        assertThat(keys()).containsExactly(S3Slot.markerOf("tree"), "tree/sub/a", "tree/sub/b");
    }

    private Path flatTree() throws IOException {
        Path tree = Files.createDirectories(fresh().resolve("sub")).getParent();
        for (String name : List.of("sub/a", "sub/b", "sub/run")) {
            Files.writeString(tree.resolve(name), name);
        }
        return tree;
    }

    @Test
    void aHalfWrittenDirectoryIsAbsentUntilItIsWrittenAgain() throws IOException {
        Path tree = flatTree();
        crashWhilePublishing(tree);

        assertThat(adapter.describe(List.of(at("tree"), at("tree/sub")))).isEmpty();
        assertThat(adapter.children(at(""))).isEmpty();
        assertThat(fetch(at(""))).isEmptyDirectory();

        adapter.publish(tree, at("tree"), false);
        assertThat(keys()).containsExactly("tree/sub/a", "tree/sub/b", "tree/sub/run");
    }

    @Test
    void anotherToolsFileInAHalfWrittenDirectoryIsNotReplaced() throws IOException {
        Path tree = flatTree();
        crashWhilePublishing(tree);
        put("tree/theirs", "text");

        assertThatThrownBy(() -> adapter.publish(tree, at("tree"), false))
                .isInstanceOf(FileAlreadyExistsException.class);
        assertThat(keys()).contains("tree/theirs");
    }

    @Test
    void aHalfWrittenDirectoryThatIsFinishedAtTheLastMomentIsNotReplaced() throws IOException {
        Path tree = flatTree();
        crashWhilePublishing(tree);
        proxy.inject("PUT \\S+" + Drafts.PREFIX, 1, (head, server) -> {
            adapter.publish(tree, at("tree"), false);
            // Amazon's answer to If-Match on a key that is gone.
            return FaultyProxy.error(404, "NoSuchKey").answer(head, server);
        });

        assertThatThrownBy(() -> proxied.publish(tree(), at("tree"), false))
                .isInstanceOf(FileAlreadyExistsException.class);
        assertThat(keys()).containsExactly("tree/sub/a", "tree/sub/b", "tree/sub/run");
    }

    @Test
    void aFailedDirectoryLeavesNothing() throws IOException {
        Path tree = flatTree();
        proxy.inject("PUT \\S+/run ", 4, FaultyProxy.error(500, "InternalError"));

        assertThatIOException()
                .isThrownBy(() -> proxied.upload(tree, at("tree"), null))
                .withMessageContaining("500");
        assertThat(keys()).isEmpty();
    }

    @Test
    void aListingOfADirectoryThatIsFinishedMeanwhileIsRepeated() throws IOException {
        put("tree/first", "1");
        proxy.inject("list-type=2&prefix", 1, (head, server) -> {
            String partial = server.call();
            put("tree/second", "2");
            return partial;
        });

        assertThat(proxied.identify(at("tree")).bytes()).isEqualTo(2);
    }

    @Test
    void aKeyThatCouldNotBeDeletedIsAnError() throws IOException {
        List<Address> files = List.of(store("a", "text"), store("b", "text"));
        String refusal = "<DeleteResult><Error><Key>b</Key><Code>AccessDenied</Code></Error></DeleteResult>";
        proxy.inject("POST.*delete", 1, (head, server) -> FaultyProxy.reply(200, refusal));

        assertThatIOException().isThrownBy(() -> proxied.delete(files)).withMessageContaining("AccessDenied");
    }

    @Test
    void findsTheBucketsRegion() throws IOException {
        put("file", "text");

        assertThat(adapterWith(Map.of("AWS_REGION", "elsewhere-1"))
                        .identify(at("file"))
                        .bytes())
                .isEqualTo(4);
    }

    @Test
    void withoutKeysItReadsOnlyWhatIsPublic() throws IOException {
        put("public/file", "text");
        put("private", "text");
        String policy = """
                {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Principal": "*",
                 "Action": "s3:GetObject", "Resource": "arn:aws:s3:::test/%spublic/*"}]}""".formatted(prefix);
        bucket.client().send(new S3Request("PUT", "").withQuery("policy", "").withBody(S3Body.of(policy)));
        S3Adapter anonymous = adapterWith(Map.of("AWS_ACCESS_KEY_ID", "", "AWS_SECRET_ACCESS_KEY", ""));

        assertThat(anonymous.identify(at("public/file")).bytes()).isEqualTo(4);
        assertThatIOException()
                .isThrownBy(() -> anonymous.identify(at("private")))
                .withMessageContaining("no AWS keys");
    }

    @Test
    void aWrongKeyOrBucketIsNoAbsence() {
        assertThatIOException()
                .isThrownBy(() ->
                        adapterWith(Map.of("AWS_SECRET_ACCESS_KEY", "mistyped")).describe(List.of(at("file"))))
                .withMessageContaining("SignatureDoesNotMatch")
                .withMessageNotContaining("mistyped");
        assertThatIOException()
                .isThrownBy(() -> adapter.describe(List.of(Address.parse("s3://absent/file"))))
                .withMessageContaining("NoSuchBucket");
    }

    @Test
    void aStoppedServerIsNamed() throws Exception {
        Address file = store("file", "text");

        Stalls.whileStopped(List.of(minio.pid()), () -> {
            Stalls.expectStall(adapter, file, watched -> watched.identify(file));
            Stalls.expectStall(
                    adapter, at("new"), watched -> watched.upload(Files.createFile(fresh()), at("new"), null));
        });
    }

    @Test
    void asksACredentialProcessWithOnlyItsOwnJars() throws Exception {
        Path answer = Files.writeString(fresh(), """
                {"Version": 1, "AccessKeyId": "tester", "SecretAccessKey": "%s"}""".formatted(Minio.SECRET));
        Path config = Files.writeString(fresh(), "[default]\ncredential_process = cat " + answer);
        Map<String, String> environment = minio.environment(
                Map.of("AWS_ACCESS_KEY_ID", "", "AWS_SECRET_ACCESS_KEY", "", "AWS_CONFIG_FILE", config.toString()));

        assertThat(BareClient.roundTrip(at("file"), adapter.libraries(), local, environment))
                .isEqualTo("there and back");
    }
}
