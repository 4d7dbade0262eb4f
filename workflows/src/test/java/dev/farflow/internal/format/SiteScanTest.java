package dev.farflow.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.farflow.internal.folder.ViewedWorkflow;
import dev.farflow.internal.workflow.FolderView;
import dev.farflow.internal.workflow.SourceEntry;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SiteScanTest {
    /** A tree with only the default ways to walk and to copy. */
    private record ListedOnly(FileTree tree) implements FileTree {
        @Override
        public List<String> list(String directory) {
            return tree.list(directory);
        }

        @Override
        public OptionalLong size(String path) {
            return tree.size(path);
        }
    }

    @TempDir
    Path root;

    private Path write(String name, String text) throws IOException {
        Files.createDirectories(root.resolve(name).getParent());
        return Files.writeString(root.resolve(name), text);
    }

    private FileTree site() {
        return FileTree.local(root.resolve("site"));
    }

    private Workflow read(String makefile, FileTree site) throws IOException {
        return WorkflowFile.read(
                write("home/Makefile", makefile), ReadOptions.DEFAULT.withSites(Map.of("a", site), false));
    }

    @Test
    void aWalkLeavesOutStateAndSkippedPaths() throws IOException {
        for (String name : List.of("d/e/f", "d/.git/config", ".cache/c", "skip/s", "d/skip")) {
            write("site/" + name, "12");
        }
        Set<String> skipped = Set.of("skip", "d/skip");
        Map<String, Long> expected = Map.of("d/", 0L, "d/e/", 0L, "d/e/f", 2L);

        assertThat(new ListedOnly(site()).walk(9, skipped)).isEqualTo(expected);
        assertThat(new ListedOnly(site()).walk(1, skipped)).hasSize(2);
    }

    @Test
    void aSiteAddsNothingAtOrBelowAFileOfTheFolder() throws IOException {
        write("home/same", "home");
        write("home/other", "a file");
        write("site/same", "site's");
        write("site/other/inner", "in a directory");
        Files.createDirectory(root.resolve("site/empty"));

        assertThat(SiteScan.of(root.resolve("home"), Map.of("a", site()), Set.of())
                        .entries())
                .isEmpty();
    }

    @Test
    void tooManyFilesAreRefusedWithTheWayOut() {
        FileTree crowded = new FileTree() {
            @Override
            public List<String> list(String directory) {
                return directory.isEmpty()
                        ? List.of("raw/")
                        : IntStream.range(0, SiteScan.MOST_ENTRIES)
                                .mapToObj(String::valueOf)
                                .toList();
            }

            @Override
            public OptionalLong size(String path) {
                return OptionalLong.of(1);
            }
        };

        assertThatThrownBy(() -> SiteScan.of(root, Map.of("a", crowded), Set.of()))
                .hasMessageContainingAll("site a", "200,000", "--exclude 'raw'");
        assertThat(SiteScan.of(root, Map.of("a", crowded), Set.of("raw")).excluded())
                .containsExactly("raw");
    }

    @Test
    void onlyAFileThatTheListingReadsIsFetched() throws IOException {
        write("site/sheet", "x");
        FileTree refusing = new ListedOnly(site());

        assertThat(read("out: $(wildcard sh*) ; cp $< $@\n", refusing).task(0).inputs())
                .containsExactly("sheet");
        assertThatThrownBy(() -> read("$(shell cp sheet copy)\nout: ; touch $@\n", refusing))
                .hasMessageContainingAll("reads sheet", "site a", "cannot be fetched: only the name and size");
        assertThat(root.resolve("home/copy")).doesNotExist();
    }

    @Test
    void sourceLayersHoldNeitherConfinedFilesNorThoseOfSites() throws IOException {
        write("site/small", "s");
        write("home/patients", "p");
        Workflow listed = read("out: small patients ; cat $^ > $@\n", site());

        FolderView view = ViewedWorkflow.of(listed, List.of(), List.of(), "patients"::equals, null)
                .view()
                .orElseThrow();

        assertThat(view.inputs()).isEmpty();
        assertThat(view.sourceLayers().values().stream().flatMap(List::stream).filter(SourceEntry::isShipped))
                .extracting(SourceEntry::path)
                .containsExactly("Makefile");
    }
}
