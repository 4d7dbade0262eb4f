package dev.farflow.internal.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.farflow.internal.experiment.Experiment;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The report as one HTML file, whose policy lets it run its own script and style and fetch nothing. */
public final class ReportPage {
    public static final String USUAL_NAME = "report.html";

    private static final String SIGNATURE = "<meta name=\"generator\" content=\"farflow report\">";
    private static final int SIGNED_WITHIN_BYTES = 200;

    private ReportPage() {}

    public static String of(ReportContents contents) throws IOException {
        return PageTemplate.read(ReportPage.class, List.of(), List.of("montage.js", "main.js"))
                .fill(Map.of("signature", SIGNATURE, "data", PageData.of(contents)));
    }

    /** Whether something other than a report lies at this path, such as a workflow's own {@code report.html}. */
    public static boolean isTaken(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            return Files.exists(file);
        }
        try (InputStream start = Files.newInputStream(file)) {
            return !isReport(new String(start.readNBytes(SIGNED_WITHIN_BYTES), UTF_8));
        }
    }

    /** Whether a file that starts with this text is a report. */
    public static boolean isReport(String head) {
        return head.contains(SIGNATURE);
    }

    /** Leaves the report of these trials in the benchmark's folder, unless a file of the user's has its name. */
    public static Optional<Path> leaveIn(Path folder, List<Experiment.Trial> trials) throws IOException {
        ReportContents.listTrials(folder, trials);
        Path file = folder.resolve(USUAL_NAME).toAbsolutePath().normalize();
        return isTaken(file)
                ? Optional.empty()
                : Optional.of(Files.writeString(file, of(ReportContents.ofBenchmark(folder))));
    }
}
