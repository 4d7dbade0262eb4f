package dev.farflow.internal.document;

import java.util.List;

/** Text, a number or a flag, kept as the text that was written. */
public final class Scalar extends Value {
    private final String text;
    private final Notation notation;

    Scalar(String file, int line, String key, String text, Notation notation) {
        super(file, line, key);
        this.text = text;
        this.notation = notation;
    }

    @Override
    public boolean isNull() {
        return notation.style() == Notation.Style.NULL;
    }

    public Notation notation() {
        return notation;
    }

    @Override
    public String text() {
        return text;
    }

    @Override
    public List<Value> items() {
        return List.of(this);
    }

    @Override
    String describe() {
        return text.isEmpty() ? "empty" : Spelling.quote(text);
    }

    @Override
    Value at(String file, int line, String key) {
        return new Scalar(file, line, key, text, notation);
    }

    /** Another text at the same place, so that an error about it names this line. */
    public Scalar withText(String other) {
        return new Scalar(location().file(), location().line(), key(), other, notation);
    }
}
