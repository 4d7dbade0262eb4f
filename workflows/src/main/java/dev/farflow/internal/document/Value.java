package dev.farflow.internal.document;

import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Location;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** A node of the tree. Each accessor raises a {@link BadInputException}, with the line, if the value is not as asked. */
public abstract sealed class Value permits Scalar, Sequence, Mapping {
    private final String file;
    private final int line;
    private final String key;

    Value(String file, int line, String key) {
        this.file = file;
        this.line = line;
        this.key = key;
    }

    /** The key under which this value stands: for an item, that of its list, and for the root, none. */
    public final String key() {
        return key;
    }

    /** The line of the value's key, or of the item. */
    public final Location location() {
        return new Location(file, line);
    }

    /** Whether nothing was written, or {@code null} or {@code ~} without quotes. */
    public boolean isNull() {
        return false;
    }

    /** The scalar as typed. */
    public String text() {
        throw mismatch("a single value");
    }

    /** The items of a list. A single scalar counts as a list of one. */
    public List<Value> items() {
        throw mismatch("a list");
    }

    public Mapping mapping() {
        throw mismatch("a mapping of keys to values");
    }

    /** As {@link #mapping}, where a key with nothing after it asks for all the defaults. */
    public final Mapping mappingOrEmpty() {
        return isNull() ? new Mapping(file, line, key, List.of()) : mapping();
    }

    /** Applies a parser to the text, and gives its complaint this value's place. */
    public final <T> T as(Function<String, T> parser) {
        String text = text();
        try {
            return parser.apply(text);
        } catch (BadInputException e) {
            throw error(key + ": " + e.getMessage());
        }
    }

    public final long wholeNumber(long min, long max) {
        try {
            long number = decimal().longValueExact();
            if (number >= min && number <= max) {
                return number;
            }
        } catch (ArithmeticException e) {
            throw mismatch("a whole number from " + min + " to " + max);
        }
        throw mismatch("a whole number from " + min + " to " + max);
    }

    public final double number() {
        return decimal().doubleValue();
    }

    private BigDecimal decimal() {
        String text = text().strip();
        // BigDecimal takes quadratic time over a long run of digits.
        if (text.length() > 64) {
            throw mismatch("a number");
        }
        try {
            return new BigDecimal(text);
        } catch (NumberFormatException e) {
            throw mismatch("a number");
        }
    }

    public final boolean flag() {
        return switch (text().strip().toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on" -> true;
            case "false", "no", "off" -> false;
            default -> throw mismatch("true or false");
        };
    }

    public final BadInputException error(String message) {
        return new BadInputException(location(), message);
    }

    /** An error that says what should stand here, and what does. */
    public final BadInputException mismatch(String expected) {
        return error((key.isEmpty() ? "the file" : key) + " must be " + expected + ", not " + describe());
    }

    abstract String describe();

    /** The same content where an alias stands for it. */
    abstract Value at(String file, int line, String key);
}
