package dev.farflow.internal.make;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.farflow.internal.listing.JobList;
import dev.farflow.internal.listing.ListRequest;
import dev.farflow.internal.listing.ListedJob;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MakeListerTest {
    @TempDir
    Path folder;

    private final List<String> warnings = new ArrayList<>();

    /** A line that starts with "> " is a recipe's. */
    private Path write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.writeString(folder.resolve(name), text.replaceAll("(?m)^> ", "\t"));
    }

    private JobList list(String makefile, String... targets) throws IOException {
        return new MakeLister()
                .list(new ListRequest(
                        write("Makefile", makefile), List.of(targets), Map.of("P", "given"), warnings::add));
    }

    private static ListedJob job(JobList list, String id) {
        return list.jobs().stream()
                .filter(job -> job.id().equals(id))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void patternsAreResolvedThroughVpathAndIntermediates() throws IOException {
        write("src/a.in", "");
        write("src/b.in", "");
        write("extra", "");
        write("rules.mk", "%.mid: %.in\n> cp $< $@\n");
        String makefile = """
                VPATH = src
                all: a.out b.out
                include rules.mk
                a.out: extra
                %.out: %.mid
                > echo $* $(*F) $< $^ $(P) > $@
                """;

        JobList list = list(makefile);

        assertThat(list.results()).containsExactly("a.out", "b.out");
        assertThat(job(list, "a.mid").inputs()).containsExactly("src/a.in");
        assertThat(job(list, "a.out").script()).contains("echo a a a.mid a.mid extra given > a.out");
        assertThat(list.jobs())
                .extracting(ListedJob::kind)
                .containsExactly("rules.mk:2", "Makefile:6", "rules.mk:2", "Makefile:6");
        write("a.out", "");
        write("b.out", "");
        assertThat(list(makefile)).as("after a run of make").isEqualTo(list);
    }

    @Test
    void oneRecipeWithSeveralOutputsIsOneJob() throws IOException {
        write("x.y", "");
        JobList list = list("""
                all: x.h x.c p.2 p.1 m.t n.t
                %.c %.h: %.y
                > touch $*.c $*.h
                p.1 p.2 &:
                > touch p.1 p.2
                m.t n.t: %.t: x.c
                > echo $* > $@
                """);

        assertThat(list.jobs())
                .extracting(job -> Set.copyOf(job.outputs()))
                .containsExactly(Set.of("x.c", "x.h"), Set.of("p.1", "p.2"), Set.of("m.t"), Set.of("n.t"));
        assertThat(job(list, "n.t").script()).contains("echo n > n.t");
    }

    @Test
    void targetsThatNameNoFileKeepTheirOrder() throws IOException {
        JobList list = list("""
                .PHONY: check
                report: out/b.txt
                > cat out/b.txt
                out/b.txt: check FORCE | out
                > cp a.txt $@
                check: data
                > test -s a.txt
                data: a.txt
                a.txt:
                > date > $@
                out:
                > mkdir -p $@
                FORCE:
                """);

        assertThat(list.jobs()).extracting(ListedJob::id).containsExactly("a.txt", "check", "out/b.txt", "report");
        assertThat(job(list, "out/b.txt").after()).containsExactly("check");
        assertThat(job(list, "out/b.txt").inputs()).containsExactly("a.txt");
        assertThat(list.results()).contains("out/b.txt", "report");
        assertThat(warnings).singleElement().asString().contains("'report' is taken as phony");
    }

    @Test
    void exportedVariablesFollowTheirTargets() throws IOException {
        JobList list = list("""
                export WHO = $@
                HIDDEN = 1
                all: a.x b.x
                b.x: export ONLY = b
                %.x:
                > env > $@
                """);

        assertThat(job(list, "a.x").settings()).containsEntry("env", Map.of("WHO", "a.x", "P", "given"));
        assertThat(job(list, "b.x").settings()).containsEntry("env", Map.of("WHO", "b.x", "ONLY", "b", "P", "given"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "o.txt:\n> @cd /\n> -false\n> false | echo $$unset $$(ls Makefile) > $@\n",
                "define CAN\n-false\n@echo 'a#b' > $@\nendef\no.txt:\n> $(CAN)\n> echo '(' >> $@\n",
                "o.txt:\n> echo 'a\\\n>   b' c\\\n> d $(subst x,y,x \\\n>   x) > $@\n",
                ".ONESHELL:\nSHELL = bash\n.SHELLFLAGS = -ec\no.txt:\n> @x=(1 2)\n> @echo $${x[1]} > $@\n",
                ".RECIPEPREFIX = ~\n.IGNORE:\no.txt: SHELL = bash\no.txt:\n~false\n~echo {1..3} > $@\n",
                "o.txt: a\\ b.txt\n> cp '$<' $@\na\\ b.txt:\n> echo $(shell echo é) > '$@'\n"
            })
    void scriptsDoWhatMakeDoes(String makefile) throws Exception {
        String script = list(makefile).jobs().stream().map(ListedJob::script).collect(Collectors.joining());
        write("script", script);

        assertThat(outcome("bash", "-euo", "pipefail", "script")).isEqualTo(outcome("make", "-B"));
    }

    private String outcome(String... command) throws Exception {
        Files.deleteIfExists(folder.resolve("o.txt"));
        assertThat(new ProcessBuilder(command)
                        .directory(folder.toFile())
                        .start()
                        .waitFor())
                .isZero();
        return Files.readString(folder.resolve("o.txt"));
    }

    @Test
    void listingRunsNoRecipe() throws IOException {
        write("made.mk", "X = 1\n");
        list("""
                PLUS = +touch c
                o.txt: p.txt
                > +touch a
                > $(PLUS)
                p.txt: SHELL = /bin/bash
                p.txt:
                > +touch b
                include made.mk
                made.mk: seed.txt
                > touch d
                .PHONY: seed.txt
                seed.txt:
                > touch e
                """);

        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("Makefile", "made.mk");
        assertThat(warnings).singleElement().asString().contains("made.mk", "not remade");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a: ; touch x && $(MAKE) -C sub          | recursive make
            a: ; cd sub && make all                 | recursive make
            a:: ; touch a                           | double-colon
            a: ;touch a~-include d.mk~d.mk: ;touch $@ | run 'make d.mk' first
            a: b ; echo $(shell cat $<) > a~b: ;date > b | $(shell cat $<)
            N=$(shell cat b)~M=$(N)~a: b ; echo $(M) > a~b: ;date > b | $(shell cat b)
            a: N=$(file <b)~a: b ; echo $N > a~b: ;date > b | $(file <b)
            %.x: N=$(shell cat b)~a.x: b ; echo $(N) > $@~b: ;date > b | $(shell cat b)
            define N~$(shell cat b)~endef~a: b ; echo $(call N) > a~b: ;date > b | $(shell cat b)
            export N=$(shell cat b)~a: b ; echo $$N > a~b: ;date > b | $(shell cat b)
            a: absent ; touch a                     | No rule to make target
            a: ; touch a^~                          | CRLF
            """)
    void whatCannotBeCarriedOverIsRefusedByName(String makefile, String cause) {
        assertThatThrownBy(() -> list(makefile.replace('~', '\n').replace('^', '\r')))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(cause);
        assertThat(folder.toFile().list()).containsExactly("Makefile");
    }

    @Test
    void onlyTheNamedTargetsAreListed() throws IOException {
        assertThat(list("all: ; $(MAKE) b\nb: ; touch $@\n", "./b").jobs())
                .extracting(ListedJob::id)
                .containsExactly("b");
    }

    @Test
    void anEarlyCallThatMayBeHarmlessDrawsAWarning() throws IOException {
        list("ONCE := $(shell date)\na: b ; echo $(ONCE) $$(shell x) > a\nb: ; echo $(shell date) > b\n");
        assertThat(warnings).isEmpty();

        list("NOW = $(shell date)\na: b ; echo $(NOW) $(shell basename $<) > a\nb: ; date > b\n");
        assertThat(warnings).singleElement().asString().contains("target 'a'", "before any job runs");
    }

    @Test
    void anAssignmentAmongTheTargetsSetsAVariableAndLeavesTheDefaultGoal() throws IOException {
        JobList list = list("N = 1\nout:\n> echo $(N) > $@\n", "N=5");

        assertThat(job(list, "out").script()).contains("echo 5");
    }

    @Test
    void aRecipeSeesOnlyTheUsersMakefiles() throws IOException {
        write("more.mk", "HERE = $(dir $(lastword $(MAKEFILE_LIST)))\n");

        JobList list = list("include more.mk\nout:\n> echo $(MAKEFILE_LIST) in $(HERE) > $@\n");

        assertThat(job(list, "out").script()).contains("Makefile more.mk in ./ > out");
    }
}
