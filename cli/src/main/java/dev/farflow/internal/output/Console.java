package dev.farflow.internal.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.regex.Pattern;

/** Standard output and standard error. Control characters in text from users and tasks are replaced here. */
public final class Console {
    /** Writes the fields of a JSON object. */
    public interface JsonFields {
        void write(JsonGenerator json) throws IOException;
    }

    private static final int JSON_VERSION = 1;
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\\n\\t]]");

    private final OutputStream bytes;
    private final PrintWriter out;
    private final PrintWriter err;
    private final boolean terminal;
    private boolean jsonPrinted;

    /** The flag says whether standard error is a terminal. */
    public Console(OutputStream out, OutputStream err, boolean terminal) {
        this.bytes = out;
        this.out = new PrintWriter(out, true, UTF_8);
        this.err = new PrintWriter(err, true, UTF_8);
        this.terminal = terminal;
    }

    public PrintWriter out() {
        return out;
    }

    public PrintWriter err() {
        return err;
    }

    boolean isTerminal() {
        return terminal;
    }

    public void print(String text) {
        out.println(plain(text));
    }

    /** Prints to standard error what is no error, for a command whose standard output is taken. */
    public void note(String text) {
        err.println(plain(text));
    }

    public void error(String message) {
        err.println("farflow: " + plain(message).replace("\n", "\n  "));
    }

    static String plain(String text) {
        return CONTROL.matcher(text.replace("\r\n", "\n").replace('\r', '\n')).replaceAll("?");
    }

    /** Standard output, for bytes that are to be printed as they are. */
    public OutputStream bytes() {
        return bytes;
    }

    /** Prints the command's one JSON object. A second call prints nothing. */
    public synchronized void printJson(JsonFields fields) {
        if (jsonPrinted) {
            return;
        }
        jsonPrinted = true;
        try (JsonGenerator json = new JsonFactory()
                .disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
                .createGenerator(out)) {
            json.writeStartObject();
            json.writeNumberField("version", JSON_VERSION);
            fields.write(json);
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        out.println();
    }

    public void flush() {
        out.flush();
        err.flush();
    }
}
