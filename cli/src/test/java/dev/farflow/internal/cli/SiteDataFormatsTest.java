package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Other tools' files with inputs under the sites' {@code data}, compared with the tool's result on a merged folder. */
class SiteDataFormatsTest extends WorkspaceTest {
    private Workspace home;

    @BeforeEach
    void makeSites() throws IOException {
        for (String folder : List.of("home/study", "merged/study", "a", "b")) {
            Files.createDirectories(here.path(folder));
        }
        home = new Workspace(here.path("home/study"));
        here.sites("sites: {h: {slots: 1}, a: {slots: 1, data: '%s'}, b: {slots: 1, data: '%s'}}"
                .formatted(here.path("a"), here.path("b")));
    }

    private void atHome(String name, String text) throws IOException {
        home.write(name, text);
        here.write("merged/study/" + name, text);
    }

    private void atSite(String site, String name, String text) throws IOException {
        here.write(site + "/" + name, text);
        here.write("merged/study/" + name, text);
    }

    private void sparse(String name, long bytes) throws IOException {
        try (RandomAccessFile file =
                new RandomAccessFile(here.write(name, "x\n").toFile(), "rw")) {
            file.setLength(bytes);
        }
    }

    private Workspace.Result run(String file, String... options) {
        List<String> arguments = new ArrayList<>(
                List.of("run", file, "--sites", here.path("sites.yaml").toString(), "--json"));
        arguments.addAll(List.of(options));
        return home.farflow(arguments.toArray(String[]::new));
    }

    private int ran(String file, String... options) throws IOException {
        return run(file, options).succeeded().json().at("/tasks/ran").asInt(-1);
    }

    private String refusal(String file) {
        Workspace.Result result = run(file);
        assertThat(result.exit()).as(result.err()).isEqualTo(2);
        return result.err();
    }

    private void tool(String folder, String... command) throws Exception {
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(here.path(folder).toFile())
                .redirectErrorStream(true)
                .redirectOutput(here.path("tool.log").toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("MAKE"));
        assertThat(builder.start().waitFor()).as(here.read("tool.log")).isZero();
    }

    private void assertSameAsTheToolMade(String... names) throws IOException {
        for (String name : names) {
            assertThat(home.read(name))
                    .as(name)
                    .isEqualTo(here.read("merged/study/" + name).replace("/merged/", "/home/"));
        }
    }

    @Test
    void makeSeesTheUnionAndKeepsItsCommandsWhenAFileMoves() throws Exception {
        atSite("a", "raw/x.txt", "1\n2\n");
        atSite("b", "raw/deep/y.txt", "3\n");
        atSite("b", "raw/y.txt", "4\n");
        atSite("a", "raw/z.txt", "the site's\n");
        atHome("raw/z.txt", "home's\n");
        atSite("b", "src/v.in", "by vpath\n");
        atSite("a", "ref/1", "one\n");
        atSite("a", "conf/names.mk", "NAME := from-a\ninclude conf/more.mk\n");
        atSite("b", "conf/more.mk", "NAME += from-b\n");
        here.write("home/lib/l.txt", "beside\n");
        here.write("merged/lib/l.txt", "beside\n");
        atHome("Makefile", """
                include conf/names.mk
                vpath %.in src
                FOUND := $(sort $(shell find raw ../lib -type f)) $(shell stat -c %s raw/x.txt; ls raw)
                all: $(patsubst raw/%.txt,%.n,$(wildcard raw/*.txt)) v.out facts tree
                %.n: $(CURDIR)/raw/%.txt ; cat $< > $@
                %.out: %.in ; cat $< > $@
                facts: ; echo $(NAME) $(FOUND) $(abspath raw ../lib) $(notdir $(CURDIR)) > $@
                tree: raw ref ; find $^ -type f | sort | xargs cat > $@
                """);
        tool("merged/study", "make");

        assertThat(ran("Makefile")).isEqualTo(6);

        assertSameAsTheToolMade("x.n", "y.n", "z.n", "v.out", "facts", "tree");
        assertThat(home.folder.toFile().list())
                .containsExactlyInAnyOrder(
                        ".farflow", "Makefile", "raw", "x.n", "y.n", "z.n", "v.out", "facts", "tree");
        assertThat(home.path("raw").toFile().list()).containsExactly("z.txt");

        Files.move(home.path("raw/z.txt"), here.path("b/raw/z.txt"));
        Files.delete(here.path("a/raw/z.txt"));
        here.write("a/unrelated", "new");
        assertThat(ran("Makefile", "x.n", "y.n", "z.n", "v.out")).isZero();
    }

    @Test
    void aHugeFileIsListedButNeverFetched() throws IOException {
        sparse("a/raw/huge.bam", 100_000_000_000L);
        home.write("Makefile", "size: ; echo $(SIZE) > $@\nSIZE := $(shell stat -c %s raw/huge.bam)\n");
        assertThat(ran("Makefile")).isOne();
        assertThat(home.read("size")).isEqualTo("100000000000\n");

        home.write("Makefile", "size: ; echo $(SUM) > $@\nSUM := $(shell sha256sum raw/huge.bam)\n");
        assertThat(refusal("Makefile")).contains("reads raw/huge.bam", "site a", "too large to fetch");
    }

    @Test
    void aSitesCopyOfAnOutputIsNeitherASourceNorAReasonToSkip() throws IOException {
        here.write("a/x.txt", "x\n");
        here.write("a/x.up.txt", "OLD\n");
        here.write("a/download", "old\n");
        here.write("a/parts/old", "old\n");
        home.write("Makefile", """
                all: $(patsubst %.txt,%.up.txt,$(wildcard *.txt)) download parts
                %.up.txt: %.txt ; tr a-z A-Z < $< > $@
                download: ; echo new > $@
                parts: ; mkdir -p $@; echo new > $@/new
                """);

        Workspace.Result result = run("Makefile").succeeded();

        assertThat(result.json().at("/tasks/ran").asInt()).isEqualTo(3);
        assertThat(home.read("x.up.txt") + home.read("download")).isEqualTo("X\nnew\n");
        assertThat(home.path("parts").toFile().list()).containsExactly("new");
        assertThat(result.err()).contains("a job makes 'download'");
    }

    @Test
    void aJobGetsASitesFileOnlyIfItDeclaresOrNamesIt() throws IOException {
        here.write("a/ref/table", "t\n");
        here.write("b/junk/old", "");
        home.write("Makefile", """
                named: ; cat ref/table > $@; ls >> $@
                hidden: ; cat $$(echo ref/TABLE | tr A-Z a-z) > $@
                """);

        assertThat(ran("Makefile", "--exclude", "junk")).isOne();
        assertThat(home.read("named")).isEqualTo("t\nMakefile\nnamed\nref\n");
        assertThat(run("Makefile", "hidden").err())
                .contains("it read ref/table, which lies under site a's data; declare it as an input");
    }

    @Test
    void listingReadsAndWritesTheFolderAsItDoesWithoutSiteData() throws Exception {
        here.write("a/raw/x", "x\n");
        sparse("home/study/large", 2_000_000);
        home.write("Makefile", """
                $(shell mkdir -p logs; echo $(CURDIR) > where)
                FACTS := $(shell head -1 large; git describe --always --dirty | grep -c dirty) $(wildcard %s/raw/*)
                out: ; echo $(FACTS) > $@; cat where >> $@; ls -d logs >> $@
                """.formatted(home.folder));
        here.write("home/tracked/file", "t");
        tool(
                "home",
                "sh",
                "-c",
                "git init -q && git add . && git -c maintenance.auto=false -c user.name=n -c user.email=n@n commit -qm m");

        assertThat(ran("Makefile")).isOne();

        assertThat(home.read("out")).isEqualTo("x 0 " + home.path("raw/x") + "\n" + home.folder + "\nlogs\n");
    }

    @Test
    void refusalsNameTheRealPaths() throws IOException {
        here.write("a/sheet", "1");
        home.write("Makefile", "\n$(error no $(abspath x))\n");
        assertThat(refusal("Makefile")).contains("Makefile:2: *** no " + home.path("x") + ".");

        home.write("Makefile", "out: ; echo $(subst /,_,$(CURDIR)) > $@\n");
        assertThat(refusal("Makefile")).contains("an altered form of the folder's absolute path");

        here.write("b/sheet", "22");
        home.write("Makefile", "N := $(file <sheet)\nout: ; echo $(N) > $@\n");
        assertThat(refusal("Makefile")).contains("reads sheet", "site a and site b", "differ in size");
        here.write("b/sheet", "2");
        assertThat(refusal("Makefile")).contains("reads sheet", "the copies differ;");
    }

    @Test
    @Tag("servers")
    void snakemakeReadsASitesSheetAtHomeAndOnTheNode() throws Exception {
        atSite("a", "raw/x.txt", "1\n2\n");
        atSite("b", "raw/y.txt", "3\n");
        atSite("a", "config.yaml", "word: hello\n");
        atSite("b", "count.py", "open(snakemake.output[0], 'w').write(open(snakemake.input[0]).read())\n");
        here.write("b/n/x", "old\n");
        sparse("a/raw/huge.bam", 100_000_000_000L);
        atHome("Snakefile", """
                import os, pathlib
                configfile: "config.yaml"
                SAMPLES = sorted(glob_wildcards("raw/{s}.txt").s)
                ABOVE = pathlib.Path(workflow.basedir).parent / "lib"
                rule all:
                    input: expand("n/{s}", s=SAMPLES), "facts"
                rule count:
                    input: "raw/{s}.txt"
                    output: "n/{s}"
                    script: "count.py"
                rule facts:
                    output: "facts"
                    params: above=ABOVE, size=os.path.getsize("raw/x.txt")
                    run:
                        with open(output[0], "w") as out:
                            print(config["word"], SAMPLES, params.above, params.size, workflow.basedir, file=out)
                """);
        tool("merged/study", "snakemake", "--cores", "2");

        assertThat(ran("Snakefile")).isEqualTo(3);

        assertSameAsTheToolMade("n/x", "n/y", "facts");
        assertThat(home.path("config.yaml")).doesNotExist();
        assertThat(ran("Snakefile")).isZero();
    }

    @Test
    @Tag("servers")
    void rakeReadsASitesSheetAtHomeAndOnTheNode() throws Exception {
        atSite("a", "raw/x.txt", "x");
        atSite("b", "raw/y.txt", "y");
        atSite("b", "sheet", "hello");
        atHome("Rakefile", """
                module Tag; def self.of(text) = "<#{text}>"; end
                WORD = File.read("sheet")
                PLACES = [__dir__, File.expand_path("../lib")]
                OUT = FileList["raw/*.txt"].pathmap("%n.up")
                rule ".up" => "raw/%n.txt" do |t|
                  File.write(t.name, Tag.of([File.read(t.source), WORD, OUT.size, *PLACES].join(" ")))
                end
                task default: OUT
                """);
        tool("merged/study", "rake");

        assertThat(ran("Rakefile")).isEqualTo(2);

        assertSameAsTheToolMade("x.up", "y.up");
        assertThat(ran("Rakefile")).isZero();
    }

    @Test
    @Tag("servers")
    void makeflowFindsFilesAndDirectoriesAtSites() throws Exception {
        atSite("a", "in.txt", "in\n");
        atSite("b", "ref/1", "one\n");
        atHome("Makeflow", "out: in.txt ref\n\tcat in.txt ref/1 > out\n");
        tool("merged/study", "makeflow", "Makeflow");

        assertThat(ran("Makeflow")).isOne();

        assertSameAsTheToolMade("out");
    }
}
