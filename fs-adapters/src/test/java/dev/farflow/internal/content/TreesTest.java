package dev.farflow.internal.content;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TreesTest {
    @TempDir
    Path folder;

    private static Piece entry(String path, TreeEntry.Kind kind, String target) {
        return new Piece(new TreeEntry(path, kind, 0755, 0, target), new byte[0]);
    }

    @Test
    void aPlainFilesDigestIsItsSha256() throws IOException {
        Version version = Trees.identify(Files.writeString(folder.resolve("f"), "abc"));

        assertThat(version.digest()).isEqualTo("ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
        assertThat(version.bytes()).isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 262_143, 262_144, 262_145, 1_000_000})
    void aCopyHasTheSameBytesAndVersion(int size) throws IOException {
        byte[] data = new byte[size];
        new Random(size).nextBytes(data);
        Path file = Files.write(folder.resolve("f"), data);

        assertThat(Trees.copy(file, folder.resolve("copy"))).isEqualTo(Trees.identify(file));
        assertThat(folder.resolve("copy")).hasBinaryContent(data);
    }

    @Test
    void aDirectorysVersionFollowsNamesModesAndContentsButNotTimes() throws IOException {
        Path tree = Files.createDirectory(folder.resolve("tree"));
        Path file = Files.writeString(tree.resolve("a"), "1");
        List<Version> versions = new ArrayList<>(List.of(Trees.identify(tree)));

        Files.setLastModifiedTime(file, FileTime.fromMillis(0));
        assertThat(Trees.identify(tree)).isEqualTo(versions.get(0));

        Files.writeString(file, "2");
        versions.add(Trees.identify(tree));
        Files.setAttribute(file, "unix:mode", 0700);
        versions.add(Trees.identify(tree));
        Files.move(file, tree.resolve("b"));
        versions.add(Trees.identify(tree));
        assertThat(versions).doesNotHaveDuplicates();
    }

    @Test
    void aLinkThatLeadsBackAboveTheTreeIsAnErrorNotAnEndlessWalk() throws IOException {
        Path tree = Files.createDirectory(folder.resolve("tree"));
        Files.createSymbolicLink(tree.resolve("up"), folder);

        assertThatThrownBy(() -> Trees.identify(tree)).hasMessageContaining("leads back");
    }

    @ParameterizedTest
    @ValueSource(strings = {"../escaped", "link/escaped", "missing/../../escaped"})
    void noPieceWritesOutsideItsTree(String path) throws IOException {
        try (TreeWriter writer = new TreeWriter(folder.resolve("tree"))) {
            writer.write(entry("", TreeEntry.Kind.DIRECTORY, ""));
            writer.write(entry("link", TreeEntry.Kind.LINK, ".."));

            assertThatThrownBy(() -> writer.write(entry(path, TreeEntry.Kind.FILE, "")))
                    .isInstanceOf(TreeWriter.MalformedTreeException.class);
        }
        assertThat(folder.resolve("escaped")).doesNotExist();
    }
}
