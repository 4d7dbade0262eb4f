package dev.farflow.internal.rake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.farflow.internal.format.ReadOptions;
import dev.farflow.internal.format.WorkflowFile;
import dev.farflow.internal.listing.JobList;
import dev.farflow.internal.listing.ScriptedListerTest;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("servers")
class RakeListerTest extends ScriptedListerTest {
    private static final String CHAIN = """
            WORD = "hello"
            def shout(text) = text.upcase
            directory "out"
            desc "ncore=3"
            rule ".mid" => ["%n.txt", "out"] do |t| File.write(t.name, shout(WORD)) end
            rule ".end" => ->(name) { name.ext("mid") } do |t| cp t.source, t.name end
            multitask default: FileList["*.txt"].pathmap("out/%n.end")
            """;

    private JobList list(String rakefile, String... targets) throws IOException {
        return list(new RakeLister(), write("Rakefile", rakefile), targets);
    }

    @Test
    void chainedRulesBecomeJobsAndDirectoriesDoNot() throws IOException {
        write("a.txt", "");

        JobList list = list(CHAIN);

        assertThat(list.jobs()).hasSize(2);
        assertThat(job(list, "out/a.mid").inputs()).containsExactly("a.txt");
        assertThat(job(list, "out/a.mid").settings()).containsEntry("cores", "3");
        assertThat(job(list, "out/a.end").inputs()).containsExactly("out/a.mid");
        assertThat(job(list, "out/a.end").settings()).doesNotContainKey("cores");
        assertThat(list.results()).containsExactly("out/a.end");
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("Rakefile", "a.txt");
    }

    @Test
    void aJobChangesWithWhatItsActionUsesAndWithNothingElse() throws IOException {
        write("a.txt", "");
        JobList before = list(CHAIN);
        write("b.txt", "");
        write("out/a.mid", "");
        write("out/a.end", "");

        JobList grown = list(CHAIN + "task :other\n");
        JobList edited = list(CHAIN.replace("hello", "goodbye"));

        assertThat(grown.jobs()).hasSize(4).containsAll(before.jobs());
        assertThat(job(edited, "out/a.end")).isEqualTo(job(before, "out/a.end"));
        assertThat(job(edited, "out/a.mid")).isNotEqualTo(job(before, "out/a.mid"));
    }

    @Test
    void plainTasksKeepTheirOrderAndPassOnTheFilesBelowThem() throws IOException {
        JobList list = list("""
                task(:greet) { puts "hello" }
                file("a") { touch "a" }
                namespace(:data) { task all: "a" }
                file("b" => "data:all") { cp "a", "b" }
                task(:tell) { puts File.size("b") }
                task default: [:greet, "b", :tell]
                """);

        assertThat(job(list, "a").after()).containsExactly("greet");
        assertThat(job(list, "b").inputs()).containsExactly("a");
        assertThat(job(list, "tell").inputs()).containsExactly("b");
        assertThat(job(list, "tell").after()).containsExactly("greet");
        assertThat(list.results()).containsExactly("b", "greet", "tell");
        assertThat(warnings).singleElement().asString().contains("plain task", "'greet' and 1 more");
    }

    @Test
    void aFileWithNoActionIsWrittenWithItsPrerequisite() throws IOException {
        JobList list = list("file('a.dat') { touch %w[a.dat a.idx] }\nfile 'a.idx' => 'a.dat'", "a.idx");

        assertThat(job(list, "a.dat").outputs()).containsExactly("a.dat", "a.idx");
    }

    @Test
    void tasksThatOnlyARunRevealsAreRefusedByName() {
        assertThatThrownBy(() -> list("task(:later) { Rake::Task['x'].invoke }", "later"))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("'later' invokes other tasks");
    }

    @Test
    void aDamagedRakefileGivesAWorkflowOrAnError() throws IOException {
        write("a.txt", "");
        readMutants("Rakefile", CHAIN, 12, file -> WorkflowFile.read(file, ReadOptions.DEFAULT));
    }
}
