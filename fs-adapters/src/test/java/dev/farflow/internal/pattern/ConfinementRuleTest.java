package dev.farflow.internal.pattern;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfinementRuleTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            raw/*            |            | raw/a                  | true
            raw/*            |            | raw/.hidden            | true
            raw/*            |            | raw/sub/deep           | true
            raw              |            | raw/sub/deep           | true
            ./raw//          |            | raw/a                  | true
            raw/$n.bam       |            | raw/1.bam              | true
            raw/${n}.bam     |            | raw/1.bai              | false
            raw/*            |            | rawer/a                | false
            raw/*            |            | other/../raw/a         | true
            raw/*.bam        |            | raw/                   | true
            raw/             |            | raw                    | false
            a*a              |            | a                      | false
            *                |            | .farflow/layers/x      | false
            raw/*            |            | /study/raw/a           | true
            /study/raw       |            | raw/a                  | true
            /elsewhere/raw   |            | raw/a                  | false
            s3://b/raw       |            | s3://b/raw/a           | true
            s3://b/raw       |            | s3://c/raw/a           | false
            raw              | raw/README | raw/README             | false
            raw              | raw/*.txt  | raw/.secret.txt        | true
            raw              | raw/a/*    | raw/a/                 | false
            raw              | raw/a/*.x  | raw/a/                 | true
            """)
    void inDoubtAFileIsConfined(String confine, String release, String path, boolean confined) {
        ConfinementRule rule = ConfinementRule.of(List.of(confine), release == null ? List.of() : List.of(release));

        assertThat(rule.withBase("/study").confines(path)).isEqualTo(confined);
    }

    @ParameterizedTest
    @ValueSource(strings = {"raw/**", "", " raw", "~/raw", "raw\\a"})
    void aPatternThatWouldSilentlyMatchNothingIsRefused(String pattern) {
        assertThatThrownBy(() -> PathPattern.parse(pattern))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(pattern);
    }

    @ParameterizedTest
    @CsvSource({
        "bam/a.bam, true",
        "bam/, true",
        "/study/bam/a.bam, true",
        "idx/part, true",
        "bam/b.bam, false",
        "idxs, false"
    })
    void aDerivedFileConfinesWhatHoldsItAndWhatItHolds(String path, boolean confined) {
        ConfinementRule rule = ConfinementRule.of(List.of("raw"), List.of())
                .withBase("/study")
                .withDerived(Map.of("/study/bam/a.bam", "raw/a", "idx/", "raw/a"));

        assertThat(rule.originOf(path)).isEqualTo(Optional.of("raw/a").filter(origin -> confined));
    }

    @Test
    void aPartOfAFileGoesByTheNameOfTheWhole() {
        ConfinementRule rule = ConfinementRule.of(List.of("raw/*.fq"), List.of("raw/*/*", "stats/*"));

        assertThat(rule.originOf("raw/a.fq/:64/0-64")).contains("raw/a.fq");
        assertThat(rule.releases("raw/a.fq/:64/0-64")).isFalse();
        assertThat(rule.originOf(new PiecePath("1f", 2, "raw/a.fq").toString())).contains("raw/a.fq");
        assertThat(rule.releases(new PiecePath("1f", 2, "stats/a").toString())).isFalse();
    }
}
