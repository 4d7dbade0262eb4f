package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Inputs are hard links where they can be, and programs need not know. */
class LinkedInputTest extends WorkspaceTest {
    /** A small input is staged as a copy, so this stays large when it is compressed. */
    private static final String TEXT = new BigInteger(80_000, new Random(1)) + "\n";

    private static final String PACK = """
            pack:
              inputs: [text]
              outputs: [a.gz, b.bz2, c.xz]
              run: gzip <text >a.gz; bzip2 <text >b.bz2; xz <text >c.xz
            """;

    @Test
    void compressorsWorkOnInputsHoweverTheyAreCalledAndOtherInputsAreNotCopied() throws Exception {
        here.write("text", TEXT);
        here.write("unpack.sh", "bunzip2 -k b.bz2");
        here.workflow(PACK + """
                unpack:
                  inputs: [a.gz, b.bz2, c.xz, text]
                  files: [unpack.sh]
                  outputs: [out]
                  run: |
                    find . -name '*.gz' -exec gunzip -q {} ';'
                    sh unpack.sh
                    echo c.xz | xargs xz -dqq
                    gzip -c text >/dev/null
                    { cat a b c; stat -c %h text; } >out
                    gzip text
                    zcat text.gz >>out
                """);

        assertThat(here.run().succeeded().out()).doesNotContain("Note:");
        assertThat(here.read("out")).isEqualTo(TEXT.repeat(3) + "2\n" + TEXT);
        assertThat(here.read("text")).isEqualTo(TEXT);
    }

    @Test
    void aCompressorCalledByItsFullPathGetsCopiesEvenIfItsRefusalIsIgnored() throws Exception {
        here.write("text", TEXT);
        here.workflow(PACK + """
                unpack: {inputs: [c.xz], outputs: [out], run: '/usr/bin/xz -d c.xz || true; cat c* >out'}
                """);

        assertThat(here.run().succeeded().out()).contains("task unpack was started more than once");
        assertThat(here.read("out")).isEqualTo(TEXT);
    }
}
