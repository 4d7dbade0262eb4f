package dev.farflow.internal.sheet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.nio.charset.Charset;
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

class SheetTest {
    @TempDir
    Path folder;

    private Sheet read(String text, Charset charset) throws IOException {
        return Sheet.read(Files.writeString(folder.resolve("file"), text, charset), "s.csv", 3);
    }

    private Sheet read(String text) throws IOException {
        return read(text, UTF_8);
    }

    private static List<List<String>> values(Sheet sheet) {
        return sheet.rows().stream().map(Sheet.Row::values).toList();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id,note,dose\n007,,\"7,5\"\nb,é,2\n",
                "id;note;dose\n007;;7,5\nb;é;2",
                "id\tnote\tdose\n007\t\t7,5\nb\té\t2\n",
                "\uFEFFid,note,dose\r\n007,,\"7,5\"\r\nb,é,2\r\n",
                "id,note,dose\r007,,\"7,5\"\rb,é,2\r",
                "\"id\";\"note\";\"dose\"\n\"007\";\"\";\"7,5\"\n\"b\";\"é\";\"2\"\n",
                "\n,,\nid,note,dose\n\n007,,\"7,5\"\n,,,\n  \nb,é,2\n,,\n\n",
                ";id;note;dose;;\n;007;;7,5;;\n;b;é;2\n",
                "sep=;\nid;note;dose\n007;;7,5\nb;é;2\n",
                "\uFEFFsep=|\nid|note|dose\n007||7,5\nb|é|2\n",
                "Doses,,\nid,note,dose\n007,,\"7,5\"\nb,é,2\n",
                "Doses, by sample\nMarch\n\nid;note;dose\n007;;7,5\nb;é;2\n",
                "# doses\nid\tnote\tdose\n007\t\t7,5\nb\té\t2\n",
                " id , note,dose \n007\u00a0, , \"7,5\" \nb,é,\" 2\"\n"
            })
    void readsTheSameRowsHoweverTheyAreSaved(String text) throws IOException {
        Sheet sheet = read(text);

        assertThat(sheet.columns()).containsExactly("id", "note", "dose");
        assertThat(values(sheet)).containsExactly(List.of("007", "", "7,5"), List.of("b", "é", "2"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id\na b\n\"7,5\"\n",
                "id,,\na b,,\n\"7,5\",,\n",
                "sep=;\nid\na b\n7,5",
                "# samples\nid\n\na b\n\"7,5\"\n"
            })
    void readsOneColumn(String text) throws IOException {
        Sheet sheet = read(text);

        assertThat(sheet.columns()).containsExactly("id");
        assertThat(values(sheet)).containsExactly(List.of("a b"), List.of("7,5"));
    }

    @Test
    void readsUtf16ByItsByteOrderMark() throws IOException {
        for (Charset charset : List.of(UTF_16LE, UTF_16BE)) {
            assertThat(values(read("\uFEFFid\tx\r\né\t1\r\n", charset))).containsExactly(List.of("é", "1"));
        }
    }

    @Test
    void countsTheLinesOfTitlesEmptyRowsAndValues() throws IOException {
        assertThat(read("Title\r\n\r\nid,x\r\na,\"1\r\n2\"\r\n\r\nb,3"))
                .isEqualTo(new Sheet(
                        List.of("id", "x"),
                        3,
                        List.of(new Sheet.Row(4, List.of("a", "1\n2")), new Sheet.Row(7, List.of("b", "3")))));
    }

    @Test
    void acceptsAHeaderAlone() throws IOException {
        assertThat(read("id;x\n")).isEqualTo(new Sheet(List.of("id", "x"), 1, List.of()));
    }

    static Stream<Arguments> refusals() {
        return Stream.of(
                arguments("\n \n", "s.csv: the sheet is empty"),
                arguments("PK\3\4\0\0", "s.csv: this is a workbook"),
                arguments("\37\213\10\0", "s.csv: this file is compressed"),
                arguments("i\0d\0\n\0", "s.csv: the file has NUL bytes"),
                arguments("id,x\na," + "1".repeat(5000) + "\nb,\0", "s.csv:3: this row has a NUL byte"),
                arguments("id,x\na,1\nb,é\n", "s.csv:3: this row is not UTF-8"),
                arguments("id,x\na,7,5\n", "s.csv:2: this row has 3 values, but the header in line 1 has 2"),
                arguments("id,x\na,1\nb\n", "s.csv:3: this row has 1 value,"),
                arguments("id,x,x\n", "s.csv:1: two columns are named 'x'"),
                arguments(",id,x\n1,a,b\n", "s.csv:1: column 1 has no name"),
                arguments("id,x\na,1\n\na ,2\n", "s.csv:4: 'a' is also in line 2"),
                arguments("id,x\n,1\n", "s.csv:2: this row has no 'id'"),
                arguments("id,x\na,1\nid,x\n", "s.csv:3: this row repeats the header"),
                arguments("id,x\n#a,1\n", "s.csv:2: this row starts with '#'"),
                arguments("id,x\na,\"1\nb,2\n", "s.csv:2: a quoted value in this row is not closed"),
                arguments("id;x, mg\na;7,5\n", "s.csv:1: both commas and semicolons"),
                arguments("id|x\na|1\n", "s.csv:1: if '|' separates"),
                arguments("name\nSmith, J\nDoe, A\n", "s.csv:1: this row has one value, but commas split line 2"),
                arguments("dose\n\n7,5\n8,5\n", "s.csv:1: this row has one value, but commas split line 3"),
                arguments("My samples\n\nid\na\n", "s.csv:1: this row may be a title"),
                arguments("id\na\nb\nc\nd\n", "s.csv:5: the sheet passes the limit of 3 rows"));
    }

    @ParameterizedTest
    @MethodSource("refusals")
    void namesTheLineAndTheCause(String bytes, String message) {
        assertThatThrownBy(() -> read(bytes, ISO_8859_1))
                .isInstanceOf(BadInputException.class)
                .hasMessageStartingWith(message);
    }
}
