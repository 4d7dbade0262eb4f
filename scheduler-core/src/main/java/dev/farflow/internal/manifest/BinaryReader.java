package dev.farflow.internal.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Reads what a {@link BinaryWriter} wrote, from any position at which a value begins. */
final class BinaryReader {
    private final byte[] bytes;
    private final Map<Integer, String> sharedTexts = new HashMap<>();
    private int position;

    BinaryReader(byte[] bytes, int start) {
        this.bytes = bytes;
        position = start;
    }

    void seek(int to) {
        position = to;
    }

    long number() {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = bytes[position++];
            value |= (next & 0x7fL) << shift;
            if (next >= 0) {
                return value;
            }
        }
    }

    int count() {
        return Math.toIntExact(number());
    }

    int[] numbers() {
        int[] values = new int[count()];
        for (int i = 0; i < values.length; i++) {
            values[i] = count();
        }
        return values;
    }

    boolean flag() {
        return number() != 0;
    }

    String text() {
        long tag = number();
        int half = Math.toIntExact(tag / 2);
        if (tag % 2 == 1) {
            return sharedTexts.computeIfAbsent(half, this::textAt);
        }
        position += half;
        return new String(bytes, position - half, half, UTF_8);
    }

    private String textAt(int first) {
        int next = position;
        position = first;
        String text = text();
        position = next;
        return text;
    }

    List<String> texts() {
        return list(this::text);
    }

    <T> List<T> list(Supplier<T> reader) {
        int size = count();
        List<T> items = new ArrayList<>(size);
        while (items.size() < size) {
            items.add(reader.get());
        }
        return items;
    }
}
