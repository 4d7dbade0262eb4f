package dev.farflow.internal.document;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class DocumentTest {
    @TempDir
    Path folder;

    private Mapping read(String name, String text) throws IOException {
        return Document.read(Files.writeString(folder.resolve(name), text)).mapping();
    }

    private static Value get(Value mapping, String key) {
        return mapping.mapping().find(key).orElseThrow();
    }

    private static List<String> texts(Value list) {
        return list.items().stream().map(Value::text).toList();
    }

    @Test
    void scalarsStayAsTyped() throws IOException {
        assertThat(texts(get(read("a.yaml", "a: [no, 007, 1.10, 0x1F, 1e3, null, 2024-01-02, 12:30]"), "a")))
                .containsExactly("no", "007", "1.10", "0x1F", "1e3", "null", "2024-01-02", "12:30");
        assertThat(texts(get(read("a.json", "{\"a\": [1.10, 1E3, -0, true, 12345678901234567890123]}"), "a")))
                .containsExactly("1.10", "1E3", "-0", "true", "12345678901234567890123");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.yaml", "a.json"})
    void aValueHasTheLineOfItsKeyAndAnItemItsOwn(String name) throws IOException {
        Value list = get(read(name, "{\n\"a\":\n [1,\n  2]}"), "a");

        assertThat(list.location().line()).isEqualTo(2);
        assertThat(list.items()).extracting(item -> item.location().line()).containsExactly(3, 4);
    }

    @Test
    void filesSavedOnWindowsReadTheSame() throws IOException {
        String yaml = "\uFEFFrun: |\r\n  echo 東京\r\n  date\r\n";
        Path wide = Files.writeString(folder.resolve("wide.yaml"), yaml, UTF_16LE);

        assertThat(get(read("a.yaml", yaml), "run").text()).isEqualTo("echo 東京\ndate\n");
        assertThat(get(Document.read(wide), "run").text()).isEqualTo("echo 東京\ndate\n");
        assertThat(get(read("A.JSON", "\uFEFF{\r\n\"a\": 1}\r\n"), "a")
                        .location()
                        .line())
                .isEqualTo(2);
    }

    @Test
    void aMergeYieldsToOwnKeysAndThenToTheEarlierSource() throws IOException {
        Mapping root = read("a.yaml", """
                one: &one {a: 1, b: 1}
                two: &two {b: 2, c: &three 3}
                both: {<<: [*one, *two], a: 0, d: *three}
                """);

        assertThat(get(root, "both").mapping().entries())
                .extracting(entry -> entry.key() + entry.text())
                .containsExactlyInAnyOrder("a0", "b1", "c3", "d3");
    }

    @Test
    void aCharacterThatStraddlesTheParsersBufferSurvives() throws IOException {
        String text = "😀".repeat(600_000);

        assertThat(get(read("even.yaml", "ab: " + text), "ab").text().equals(text))
                .isTrue();
        assertThat(get(read("odd.yaml", "a: " + text), "a").text().equals(text)).isTrue();
    }

    static Stream<Arguments> malformed() {
        return Stream.of(
                Arguments.of("a.yaml", "a: 1\nb: 2\na: 3", ":3: the key 'a' is repeated (first on line 1)"),
                Arguments.of("a.yaml", "{a,b,c,d,e,f,g,h,i,\nj,c}", ":2: the key 'c' is repeated"),
                Arguments.of("a.json", "{\"a\": 1,\n\"a\": 2}", ":2: the key 'a' is repeated"),
                Arguments.of("a.yaml", "x: 1\nout: [a, counts/${book}_n.txt]", "write \"counts/${book}_n.txt\""),
                Arguments.of("a.yaml", "out: [${book}.txt]", "write \"${book}.txt\""),
                Arguments.of("a.yaml", "t: {foreach: a/${x}.txt}", "write \"a/${x}.txt\""),
                Arguments.of("a.yaml", "in: [*.txt]", "write \"*.txt\""),
                Arguments.of("a.yaml", "\uFEFFin: [b, */a.txt]\r\n", "write \"*/a.txt\""),
                Arguments.of("a.yaml", "in:\n  - *_n.txt", "write \"*_n.txt\""),
                Arguments.of("a.yaml", "in: [*]", "write \"*\""),
                Arguments.of("a.yaml", "run: echo a: b", "run: |\n    echo a: b"),
                Arguments.of("a.yaml", "run: \"$tool\" -v", "run: |\n    \"$tool\" -v"),
                Arguments.of("a.yaml", "run: ! grep -q x y", ":1: YAML reads ! as a tag"),
                Arguments.of("a.yaml", "a:\n\tb: 1", "use spaces, not tabs"),
                Arguments.of("a.yaml", "a: \"open\nb: 1\n", "that starts on line 1"),
                Arguments.of("a.yaml", "a: &a [*a]", "no such anchor"),
                Arguments.of("a.yaml", "a: 1\n---\nb: 2", ":3: a second document"),
                Arguments.of("a.yaml", "[a]: 1", "a key must be plain text"),
                Arguments.of("a.yaml", "a: 1\nb: \u0007", ":2: YAML does not allow the character U+0007"),
                Arguments.of("a.yaml", "a: \"\\UFFFFFFFF\"", "not valid YAML"),
                Arguments.of("a.yaml", "a: \"\\0\"", "NUL"),
                Arguments.of("a.yaml", "# nothing\n", "the file is empty"),
                Arguments.of("a.yaml", "[".repeat(100_000), "limit of 64 levels"),
                Arguments.of("a.json", "[".repeat(100_000), "limit of 64 levels"),
                Arguments.of("a.json", "[\"a\\ud800\"]", "half of a character"),
                Arguments.of("a.yaml", "a:\u00A0x\nb: 1", "line 1 has a no-break space"),
                Arguments.of("a.json", "", "the file is empty"),
                Arguments.of("a.json", "{\"a\": [1,\n]}", ":2: this is not valid JSON: a value is missing, or a comma"),
                Arguments.of("a.json", "{\"a\": 1,}", "a comma stands before the closing bracket"),
                Arguments.of("a.json", "{\"a\": 1 // one\n}", "JSON has no comments"),
                Arguments.of("a.json", "{\"a\": [1", "the file ends before"),
                Arguments.of("a.json", "{}\n{}", ":2: a second document"));
    }

    @ParameterizedTest(name = "{2}")
    @MethodSource("malformed")
    void aMalformedFileIsRefusedWithItsCause(String name, String text, String message) {
        assertThatThrownBy(() -> read(name, text))
                .isInstanceOf(BadInputException.class)
                .hasMessageStartingWith(folder.resolve(name).toString())
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.yaml", "a.json"})
    void anotherEncodingIsRefusedOnItsLine(String name) throws IOException {
        Path file = Files.writeString(folder.resolve(name), "{\n\"a\": \"café au lait\"}", ISO_8859_1);

        assertThatThrownBy(() -> Document.read(file)).hasMessageContainingAll(":2: ", "save the file as UTF-8");
    }

    @Test
    void aliasesThatExpandPastTheLimitAreRefused() {
        StringBuilder yaml = new StringBuilder("a0: &a0 [x, x]\n");
        for (int level = 1; level < 100; level++) {
            yaml.append("a%d: &a%<d [*a%d, *a%<d]\n".formatted(level, level - 1));
        }

        assertThatThrownBy(() -> read("a.yaml", yaml.toString())).hasMessageContaining("limit of 50 million values");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.yaml", "a.json"})
    void anOverlongValueIsRefused(String name) {
        assertThatThrownBy(() -> read(name, "{\"a\": \"" + "x".repeat(Document.MAX_SCALAR_LENGTH + 1) + "\"}"))
                .hasMessageContaining("limit of 16 million characters");
    }

    @Test
    void aFileThatIsAbsentHugeOrAFolderIsRefusedUnread() throws IOException {
        Path huge = folder.resolve("huge.json");
        try (RandomAccessFile sparse = new RandomAccessFile(huge.toFile(), "rw")) {
            sparse.setLength(Document.MAX_BYTES + 1);
        }

        assertThatThrownBy(() -> Document.read(huge)).hasMessageContaining("limit of 1 GB");
        assertThatThrownBy(() -> Document.read(folder)).hasMessageContaining("this is a folder");
        assertThatThrownBy(() -> Document.read(folder.resolve("no.yaml"))).hasMessageContaining("no such file");
    }
}
