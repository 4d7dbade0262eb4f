package dev.farflow.internal.cwl.process;

import com.google.gson.JsonPrimitive;
import org.jspecify.annotations.Nullable;

/**
 * How a value appears on the command line.
 *
 * @param position a number or an expression
 */
public record InputBinding(
        JsonPrimitive position,
        @Nullable String prefix,
        boolean separate,
        @Nullable String itemSeparator,
        @Nullable String valueFrom,
        boolean shellQuote) {

    /** A binding with the defaults. */
    public static InputBinding of(@Nullable String valueFrom) {
        return new InputBinding(new JsonPrimitive(0), null, true, null, valueFrom, true);
    }

    /** For the items of an array whose type has no binding: each is a word, quoted as this one's would be. */
    public InputBinding forItems() {
        return new InputBinding(new JsonPrimitive(0), null, true, null, null, shellQuote);
    }
}
