package dev.farflow.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.farflow.internal.document.Document;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Location;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Workflow languages that Farflow does not read, whose files would otherwise be reported as bad YAML. */
final class UnsupportedLanguages {
    private static final int HEAD_BYTES = 16_384;

    /** A language, with patterns for its file names and for the start of a typical line. */
    private record Language(String name, Pattern fileName, Pattern content) {
        Language(String name, String fileName, String content) {
            this(name, Pattern.compile("(?i)" + fileName), Pattern.compile("(?m)^(?:" + content + ")"));
        }
    }

    private static final List<Language> LANGUAGES = List.of(
            new Language(
                    "Nextflow",
                    ".*\\.nf|nextflow\\.config",
                    "#!.*nextflow|nextflow\\.enable\\.|process \\w+ *\\{|workflow *\\{"),
            new Language("WDL", ".*\\.wdl", "version (?:1\\.\\d|development)\\s|(?:task|workflow) \\w+ *\\{"));

    private UnsupportedLanguages() {}

    /** The error for a file that could not be read, if it is written in one of these languages. */
    static Optional<BadInputException> explain(Path file) {
        if (!Files.isRegularFile(file)) {
            return Optional.empty();
        }
        try (InputStream bytes = Files.newInputStream(file)) {
            String head = new String(bytes.readNBytes(HEAD_BYTES), UTF_8);
            return Stream.concat(
                            LANGUAGES.stream()
                                    .filter(language -> language.fileName()
                                            .matcher(String.valueOf(file.getFileName()))
                                            .matches()),
                            LANGUAGES.stream()
                                    .filter(language ->
                                            language.content().matcher(head).find()))
                    .findFirst()
                    .map(language -> new BadInputException(
                            new Location(file.toString(), 0),
                            "this is a " + language.name() + " file, which Farflow does not read; it runs its own YAML"
                                    + " or JSON, CWL, Makefiles, Snakefiles, Rakefiles and Makeflow files"));
        } catch (IOException e) {
            return Optional.of(Document.unreadable(file, e));
        }
    }
}
