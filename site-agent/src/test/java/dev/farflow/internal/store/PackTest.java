package dev.farflow.internal.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import dev.farflow.internal.content.PieceReader;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.pattern.ConfinementRule;
import dev.farflow.internal.protocol.Messages;
import dev.farflow.internal.protocol.ReplicaKey;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.runtime.StoreAccess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PackTest {
    @TempDir
    Path folder;

    private final List<Wire.File> lost = new ArrayList<>();
    private Store store;
    private Path root;

    @BeforeEach
    void open() throws IOException {
        root = folder.resolve("store");
        store = new Store(root, new StoreBacking.None(), SitePolicy.NONE, lost::add);
    }

    private Wire.File put(String name, String content) throws IOException {
        Path made = Files.writeString(store.newScratchPath(), content);
        Wire.File file = Messages.file(name, Trees.identify(made));
        store.put(file, made, Optional.empty());
        return file;
    }

    private Optional<String> read(Wire.File file) throws IOException {
        Optional<PieceReader> reader = store.read(file, 0);
        return reader.isEmpty()
                ? Optional.empty()
                : Optional.of(new String(reader.get().next().data(), ISO_8859_1));
    }

    @Test
    void aSmallFileKeepsItsContentModeAndTimeWithoutAFileOfItsOwn() throws IOException {
        Path made = Files.writeString(store.newScratchPath(), "#!/bin/sh");
        Files.setAttribute(made, "unix:mode", 0751);
        FileTime time = FileTime.from(Instant.parse("2001-02-03T04:05:06.789Z"));
        Files.setLastModifiedTime(made, time);
        Wire.File file = Messages.file("tool", Trees.identify(made));
        store.put(file, made, Optional.empty());
        open();

        Path staged = folder.resolve("tool");
        assertThat(store.lend(file, staged, false).orElseThrow().giveBack()).isEqualTo(StagedInput.Condition.INTACT);

        assertThat(Trees.identify(staged)).isEqualTo(Messages.version(file));
        assertThat(Files.getLastModifiedTime(staged)).isEqualTo(time);
        assertThat(MoreFiles.listFiles(StoreLayout.files(root))).containsExactly(StoreLayout.pack(root));
        assertThat(StoreLayout.holdings(root)).isEqualTo(Map.of(ReplicaKey.of(file), 9L));
        assertThat(store.find(file).orElseThrow()).hasContent("#!/bin/sh");
    }

    @Test
    void aTaskThatChangesASmallInputIsBlamedAndHarmsNoOther() throws IOException {
        Wire.File file = put("data", "good");
        StagedInput staged = store.lend(file, folder.resolve("a"), false).orElseThrow();
        Files.writeString(folder.resolve("a"), "changed");

        assertThat(staged.giveBack()).isEqualTo(StagedInput.Condition.CHANGED_BY_BORROWER);
        assertThat(read(file)).contains("good");
    }

    @Test
    void damageToAnyByteCostsOneFileAtMostAndNeverGivesOtherContent() throws IOException {
        Map<String, Wire.File> files = new HashMap<>();
        for (String content : List.of("first", "", "LLLL", "last")) {
            files.put(content, put("data", content));
        }
        byte[] whole = Files.readAllBytes(StoreLayout.pack(root));
        for (int at = 0; at < whole.length; at++) {
            byte[] damaged = whole.clone();
            damaged[at] ^= 0x10;
            Files.write(StoreLayout.pack(root), damaged);
            open();

            int found = 0;
            for (Map.Entry<String, Wire.File> file : files.entrySet()) {
                Optional<String> content = read(file.getValue());
                assertThat(content.orElse(file.getKey())).isEqualTo(file.getKey());
                found += content.isPresent() ? 1 : 0;
            }
            assertThat(found).as("with byte %d damaged", at).isEqualTo(3);
        }
        assertThat(lost).hasSize(whole.length);
    }

    @Test
    void aWriteThatWasCutShortIsWrittenOver() throws IOException {
        Wire.File first = put("a", "first");
        int before = (int) Files.size(StoreLayout.pack(root));
        Wire.File torn = put("b", "torn".repeat(20));
        byte[] whole = Files.readAllBytes(StoreLayout.pack(root));
        for (int length = before; length < whole.length; length++) {
            Files.write(StoreLayout.pack(root), Arrays.copyOf(whole, length));
            open();
            Wire.File next = put("c", "next");
            open();

            assertThat(read(first)).contains("first");
            assertThat(read(next)).contains("next");
            assertThat(store.has(torn)).isFalse();
        }
    }

    @Test
    void itHoldsWhatWasPutAndNotRemovedAndStaysNearThatSize() throws IOException {
        Random random = new Random(1);
        Map<Wire.File, String> expected = new HashMap<>();
        for (int step = 0; step < 3000; step++) {
            int number = random.nextInt(60);
            String content = "x".repeat(number * 60);
            Wire.File file = put("f" + number, content);
            expected.put(file, content);
            if (random.nextBoolean()) {
                store.remove(ReplicaKey.of(file));
                expected.remove(file);
            }
            if (step % 100 == 0) {
                open();
            }
        }

        assertThat(StoreLayout.holdings(root)).hasSameSizeAs(expected);
        for (Map.Entry<Wire.File, String> file : expected.entrySet()) {
            assertThat(read(file.getKey())).contains(file.getValue());
        }
        assertThat(Files.size(StoreLayout.pack(root))).isLessThan(250_000);
    }

    @Test
    void aListingByAnotherProcessDisturbsNoOpenStore() throws IOException {
        put("a", "again");
        Wire.File file = put("a", "again");

        new StoreAccess(root, new StoreBacking.None(), ConfinementRule.NONE)
                .removeAndList(Rpc.StoreRequest.getDefaultInstance());

        assertThat(read(file)).contains("again");
    }

    @Test
    void aStoreThatIsOpenDuringACleaningKeepsTheRest() throws IOException {
        Wire.File cleaned = put("a", "unwanted");
        Wire.File kept = put("b", "wanted");

        StoreLayout.remove(root, List.of(ReplicaKey.of(cleaned)));
        store.remove(ReplicaKey.of(cleaned));
        Wire.File later = put("c", "later");

        assertThat(read(kept)).contains("wanted");
        open();
        assertThat(read(kept)).contains("wanted");
        assertThat(read(later)).contains("later");
    }

    @Test
    void cleaningLeavesNoTrace() throws IOException {
        Wire.File kept = put("a", "wanted");
        Wire.File evicted = put("b", "secret one");
        Wire.File cleaned = put("c", "secret two");
        store.remove(ReplicaKey.of(evicted));

        StoreLayout.remove(root, List.of(ReplicaKey.of(cleaned)));

        assertThat(Files.readString(StoreLayout.pack(root), ISO_8859_1)).doesNotContain("secret");
        open();
        assertThat(read(kept)).contains("wanted");
    }
}
