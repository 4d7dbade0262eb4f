package dev.farflow.internal.split;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Both ways of cutting are compared with the definition, on texts with empty, long and unfinished lines. */
class CuttingTest {
    @TempDir
    Path folder;

    private static List<String> byDefinition(String text, int size, int lines) {
        NavigableSet<Integer> boundaries = new TreeSet<>(List.of(0, text.length()));
        int count = 0;
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) == '\n' && ++count % lines == 0) {
                boundaries.add(i + 1);
            }
        }
        List<String> pieces = new ArrayList<>();
        for (int start = 0; start < text.length(); start += size) {
            pieces.add(text.substring(
                    requireNonNull(boundaries.ceiling(start)),
                    requireNonNull(boundaries.ceiling(Math.min(text.length(), start + size)))));
        }
        return pieces;
    }

    private List<Path> files(String name, int count) throws IOException {
        Path directory = Files.createTempDirectory(folder, name);
        return IntStream.range(0, count)
                .mapToObj(i -> directory.resolve("f" + i))
                .toList();
    }

    private static InputStream range(String text, int size, int number) {
        return new ByteArrayInputStream(text.getBytes(UTF_8), number * size, size);
    }

    private void check(String text, int size, int lines) throws IOException {
        List<String> expected = byDefinition(text, size, lines);
        int count = expected.size();
        List<Path> cut = files("cut", count);
        Cutter.cut(range(text, text.length(), 0), size, lines, cut);
        List<Path> edges = files("edges", count);
        List<Path> seams = files("seams", count);
        List<Path> spliced = files("spliced", count);
        for (int i = 0; i < count; i++) {
            Seams.scan(range(text, size, i), lines, edges.get(i));
        }
        Seams.align(edges, lines, seams);
        for (int i = 0; i < count; i++) {
            Seams.splice(range(text, size, i), seams.get(i), spliced.get(i));
            assertThat(List.of(Files.readString(cut.get(i)), Files.readString(spliced.get(i))))
                    .as("piece %d of size %d and %d lines", i, size, lines)
                    .containsOnly(expected.get(i));
        }
    }

    @Test
    void eachPieceBeginsAtTheFirstRecordBoundaryAtOrAfterItsOffset() throws IOException {
        Random random = new Random(1);
        for (int trial = 0; trial < 200; trial++) {
            int lineLength = 1 + random.nextInt(12);
            String text = random.ints(1 + random.nextInt(40), 0, lineLength)
                    .mapToObj(letter -> letter == 0 ? "\n" : Character.toString('a' + letter))
                    .collect(Collectors.joining());
            check(text, 2 + random.nextInt(12), 1 + random.nextInt(4));
        }
    }

    @Test
    void aRecordMayBeLongerThanTheBuffer() throws IOException {
        String line = "x".repeat(2 * Cutter.BUFFER_BYTES - 1) + "\n";

        check(line.repeat(3) + "a\nb\nc", Cutter.BUFFER_BYTES, 2);
        check("a\n" + line.repeat(3), 3 * Cutter.BUFFER_BYTES + 1, 1);
    }
}
