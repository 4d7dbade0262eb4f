package dev.farflow.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.farflow.internal.content.Trees;
import dev.farflow.internal.protocol.Messages;
import dev.farflow.internal.protocol.Wire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoreTest {
    private static final String TOO_LARGE_TO_PACK = "good".repeat(Pack.LARGEST_FILE_BYTES);

    @TempDir
    Path folder;

    private final List<Wire.File> lost = new ArrayList<>();
    private Store store;
    private Wire.File file;

    @BeforeEach
    void storeAFile() throws IOException {
        store = new Store(folder.resolve("store"), new StoreBacking.None(), SitePolicy.NONE, lost::add);
        Path made = Files.writeString(store.newScratchPath(), TOO_LARGE_TO_PACK);
        file = Messages.file("data", Trees.identify(made));
        store.put(file, made, Optional.empty());
    }

    private StagedInput lend(String name) throws IOException {
        return store.lend(file, folder.resolve(name), false).orElseThrow();
    }

    @Test
    void whereALinkIsRefusedTheInputIsCopied() throws IOException {
        Path otherFileSystem = Files.createTempDirectory(Path.of("/dev/shm"), "farflow");
        try {
            Path target = otherFileSystem.resolve("data");
            StagedInput staged = store.lend(file, target, false).orElseThrow();

            assertThat(target).hasContent(TOO_LARGE_TO_PACK);
            assertThat(staged.giveBack()).isEqualTo(StagedInput.Condition.INTACT);
        } finally {
            Trees.delete(otherFileSystem);
        }
    }

    @Test
    void theOnlyAttemptThatUsesAnInputIsBlamedForAChange() throws IOException {
        StagedInput staged = lend("a");
        Files.writeString(folder.resolve("a"), "changed");

        assertThat(staged.giveBack()).isEqualTo(StagedInput.Condition.CHANGED_BY_BORROWER);
        assertThat(store.find(file)).isEmpty();
    }

    @Test
    void aChangeSpoilsTheInputOfEveryOverlappingAttemptAndBlamesNone() throws IOException {
        StagedInput early = lend("early");
        StagedInput first = lend("first");
        StagedInput second = lend("second");
        assertThat(early.giveBack()).isEqualTo(StagedInput.Condition.INTACT);

        Files.writeString(folder.resolve("first"), "changed");

        assertThat(second.giveBack()).isEqualTo(StagedInput.Condition.CHANGED_BY_SOMEONE);
        assertThat(first.giveBack()).isEqualTo(StagedInput.Condition.CHANGED_BY_SOMEONE);
        assertThat(lost).first().isEqualTo(file);
    }

    @Test
    void aReplicaThatAnEarlierRunLeftIsReadBeforeItIsTrusted() throws IOException {
        assertThat(new Store(folder.resolve("store"), new StoreBacking.None(), SitePolicy.NONE, lost::add).find(file))
                .isPresent();

        Files.writeString(store.find(file).orElseThrow(), "evil");

        assertThat(new Store(folder.resolve("store"), new StoreBacking.None(), SitePolicy.NONE, lost::add).find(file))
                .isEmpty();
        assertThat(lost).containsExactly(file);
    }
}
