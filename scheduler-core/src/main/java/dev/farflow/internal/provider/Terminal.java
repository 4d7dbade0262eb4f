package dev.farflow.internal.provider;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The user's terminal, while it passes every key on unchanged. Closing it restores its settings. */
final class Terminal implements Closeable {
    private final String settings;

    private Terminal(String settings) {
        this.settings = settings;
    }

    /** Whether all three standard streams are a terminal, and this process is in its foreground. */
    static boolean isInFront() throws IOException, InterruptedException {
        String test =
                "[[ -t 0 && -t 1 && -t 2 ]] && read -r _ _ _ _ group _ _ front _ </proc/$$/stat && ((group == front))";
        return new ProcessBuilder("bash", "--norc", "-p", "-c", test)
                        .inheritIO()
                        .start()
                        .waitFor()
                == 0;
    }

    static Terminal makeRaw() throws IOException {
        Terminal terminal = new Terminal(stty("-g"));
        stty("raw", "-echo");
        return terminal;
    }

    /** As arguments of {@code stty}, such as {@code rows 24 cols 80}. */
    static String size() throws IOException {
        Matcher size = Pattern.compile("(\\d+) (\\d+)").matcher(stty("size"));
        return size.matches() ? "rows " + size.group(1) + " cols " + size.group(2) : "rows 24 cols 80";
    }

    private static String stty(String... arguments) throws IOException {
        Process stty = new ProcessBuilder(Lists.asList("stty", arguments))
                .redirectInput(ProcessBuilder.Redirect.INHERIT)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        try (InputStream output = stty.getInputStream()) {
            return new String(output.readAllBytes(), UTF_8).strip();
        }
    }

    @Override
    public void close() throws IOException {
        stty(settings);
    }
}
