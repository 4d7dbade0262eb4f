package dev.farflow.internal.workflow;

import static dev.farflow.internal.workflow.Workflow.stagedPath;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StagedPathTest {
    @ParameterizedTest
    @ValueSource(strings = {"a/b.txt", "../a/", "/data/x", "a:b/c", "x/http://y"})
    void aPathThatIsNoUriStaysAsItIs(String path) {
        assertThat(stagedPath(path)).isEqualTo(path);
    }

    @ParameterizedTest
    @CsvSource({
        "gfarm:///raw/a.fits, a.fits",
        "gfarm:///raw/a#1.fits, a#1.fits",
        "hdfs://nn:8020/data/, data/",
        "https://host/a.fits?x=1/2#top, a.fits",
        "https://host?x=a/b, unnamed",
        "sftp://host/../.., unnamed",
        "gfarm:///, unnamed/"
    })
    void aUriKeepsItsName(String uri, String name) {
        assertThat(stagedPath(uri).replaceFirst("^\\.farflow/uris/[0-9a-f]{32}/", ""))
                .isEqualTo(name);
    }

    @Test
    void anOverlongNameKeepsItsExtension() {
        assertThat(stagedPath("gfarm:///" + "é".repeat(300) + ".fits.gz")).endsWith("éé.fits.gz");
    }

    @Test
    void filesOfOneDirectoryStaySideBySide() {
        assertThat(stagedPath("gfarm:///x/a.bam.bai")).isEqualTo(stagedPath("gfarm:///x/a.bam") + ".bai");
    }

    @Test
    void distinctUrisGetDistinctLegalPlacesInsideTheSandbox() {
        List<String> pieces = List.of("/", "/", "a", "unnamed", ".", "..", "?", "#", "😀".repeat(70), "x".repeat(255));
        Random random = new Random(5);
        Map<String, String> uriByPlace = new HashMap<>();
        for (int round = 0; round < 20_000; round++) {
            StringBuilder text = new StringBuilder(random.nextBoolean() ? "https://" : "gfarm://");
            random.ints(random.nextInt(7), 0, pieces.size()).forEach(piece -> text.append(pieces.get(piece)));
            String uri = text.toString();
            String staged = stagedPath(uri);
            List<String> names = List.of(staged.split("/"));

            assertThat(names).hasSize(4).doesNotContain("", ".", "..");
            assertThat(names.get(3).getBytes(UTF_8).length).isLessThanOrEqualTo(255);
            assertThat(staged.endsWith("/")).isEqualTo(uri.endsWith("/"));
            assertThat(uriByPlace.put(String.join("/", names), uri)).isIn(null, uri);
        }
    }
}
