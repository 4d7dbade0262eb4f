package dev.farflow.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.farflow.internal.content.Trees;
import dev.farflow.internal.workflow.Arrivals;
import dev.farflow.internal.workflow.Builtins;
import dev.farflow.internal.workflow.Location;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Reading a workflow again where the user's folder is out of reach. */
class HomeSnapshotTest extends WorkflowFolder {
    private static final String SHEET = "sheet: {outputs: s.csv, run: x}";

    private final ReadOptions options = targets("all").withMemo(new Memo());

    private HomeSnapshot.Taken take(String... rules) throws IOException {
        Path file = Files.writeString(folder().resolve("flow.yaml"), tasks(rules));
        WorkflowFile.read(file, options);
        HomeSnapshot.Taken taken = WorkflowFile.snapshot(file, options, Set.of());
        Trees.delete(folder());
        return taken;
    }

    private Workflow grow(HomeSnapshot.Taken taken, String sheet) throws IOException {
        String awaited = Builtins.fetch("s.csv", new Location("", 0)).outputs().get(0);
        Arrivals arrivals = new Arrivals(Map.of(awaited, Files.writeString(root.resolve("arrived"), sheet)));
        return WorkflowFile.read(
                folder().resolve("flow.yaml"), taken.snapshot().applyTo(options).withArrivals(arrivals));
    }

    @Test
    void itHasWhatPendingTasksAndTheirParentsMayRead() throws IOException {
        create("reads/a.fq", "reads/b.fq", "reads/notes", "ref.fa", "align.sh", "env.yml", "unused", "out/old");
        HomeSnapshot.Taken taken = take(
                SHEET,
                "index: {inputs: ref.fa, outputs: idx, run: x}",
                "other: {inputs: unused, outputs: else, run: x}",
                "align: {rows: s.csv, inputs: [reads/$s.fq, idx], files: align.sh, conda: env.yml, outputs: out/$s, run: x}",
                "all: {inputs: out/*, outputs: o, run: x}");

        Workflow grown = grow(taken, "s\na\n");

        assertThat(taken.inputs()).containsOnlyKeys("reads/a.fq", "reads/b.fq", "ref.fa", "align.sh");
        assertThat(taken.snapshot().environment()).containsOnlyKeys("HOME");
        assertThat(ids(grown)).contains("index", "align[a]").doesNotContain("other");
        assertThat(task(grown, "all").inputs()).containsExactly("out/a");
    }

    @Test
    void whatItLacksIsNeverTakenForAbsent() throws IOException {
        create("far/deep/x", "secret");
        HomeSnapshot.Taken taken = take(SHEET, "all: {rows: s.csv, inputs: [$file, $dir/*], outputs: out/$n, run: x}");

        assertThat(taken.inputs()).isEmpty();
        assertThatThrownBy(() -> grow(taken, "n,file,dir\n1,secret,none\n"))
                .hasMessageContaining("secret was not sent");
        assertThatThrownBy(() -> grow(taken, "n,file,dir\n1,s.csv,far/deep\n"))
                .hasMessageContaining("the files in far/deep/ was not sent");
        assertThatThrownBy(() -> grow(taken, "n,file,dir\n1,none/x,none\n"))
                .hasMessageContaining("none/x, but that does not exist");
    }
}
