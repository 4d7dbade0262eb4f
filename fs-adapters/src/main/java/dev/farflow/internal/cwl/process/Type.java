package dev.farflow.internal.cwl.process;

import com.google.common.base.Ascii;
import com.google.common.base.CaseFormat;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.farflow.internal.cwl.value.CwlException;
import dev.farflow.internal.cwl.value.FileObjects;
import dev.farflow.internal.cwl.value.Json;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The type of a parameter.
 *
 * @param members the alternatives of a union, or the one type of an array's items
 * @param binding on an array, it is applied to each item
 */
public record Type(
        Kind kind,
        List<Type> members,
        List<Parameter> fields,
        List<String> symbols,
        @Nullable InputBinding binding) {

    public enum Kind {
        NULL,
        BOOLEAN,
        INT,
        LONG,
        FLOAT,
        DOUBLE,
        STRING,
        FILE,
        DIRECTORY,
        ANY,
        ENUM,
        ARRAY,
        RECORD,
        UNION
    }

    public static final Type ANYTHING = union(List.of(of(Kind.NULL), of(Kind.ANY)));

    public static Type of(Kind kind) {
        return new Type(kind, List.of(), List.of(), List.of(), null);
    }

    public static Type union(List<Type> alternatives) {
        return alternatives.size() == 1
                ? alternatives.get(0)
                : new Type(Kind.UNION, alternatives, List.of(), List.of(), null);
    }

    public static Type arrayOf(Type items, @Nullable InputBinding binding) {
        return new Type(Kind.ARRAY, List.of(items), List.of(), List.of(), binding);
    }

    public Type items() {
        return members.get(0);
    }

    public boolean accepts(JsonElement value) {
        return switch (kind) {
            case NULL -> value.isJsonNull();
            case BOOLEAN -> Json.isBoolean(value);
            case INT -> fitsIn(value, Integer.SIZE);
            case LONG -> fitsIn(value, Long.SIZE);
            case FLOAT, DOUBLE -> Json.isNumber(value);
            case STRING -> Json.isString(value);
            case FILE -> FileObjects.isFile(value);
            case DIRECTORY -> FileObjects.isDirectory(value);
            case ANY -> !value.isJsonNull();
            case ENUM -> Json.isString(value) && symbols.contains(value.getAsString());
            case ARRAY ->
                value instanceof JsonArray array && array.asList().stream().allMatch(items()::accepts);
            case RECORD ->
                value instanceof JsonObject object
                        && !FileObjects.isEntry(object)
                        && fields.stream().allMatch(field -> field.type().accepts(Json.get(object, field.name())));
            case UNION -> members.stream().anyMatch(member -> member.accepts(value));
        };
    }

    private static boolean fitsIn(JsonElement value, int bits) {
        return Json.isWholeNumber(value)
                && value.getAsBigDecimal().toBigInteger().bitLength() < bits;
    }

    /** Throws a {@link CwlException} that names the innermost part of the value that does not fit. */
    public void check(JsonElement value, String name) {
        if (accepts(value)) {
            return;
        }
        List<Type> others =
                members.stream().filter(member -> member.kind != Kind.NULL).toList();
        if (kind == Kind.UNION && others.size() == 1) {
            others.get(0).check(value, name);
        } else if (kind == Kind.ARRAY && value instanceof JsonArray array) {
            for (int i = 0; i < array.size(); i++) {
                items().check(array.get(i), name + "[" + i + "]");
            }
        } else if (value instanceof JsonObject object && !FileObjects.isEntry(object)) {
            fields.forEach(field -> field.type().check(Json.get(object, field.name()), name + "." + field.name()));
        }
        throw new CwlException(
                value.isJsonNull()
                        ? name + " has no value, and needs one of type " + describe()
                        : name + " must be of type " + describe() + ", not " + Json.describe(value));
    }

    /** The type that this value has: an alternative of a union, and for a list under Any, an array. */
    public Type narrowedTo(JsonElement value) {
        if (kind == Kind.ANY && value.isJsonArray()) {
            return arrayOf(ANYTHING, null);
        }
        return kind != Kind.UNION
                ? this
                : members.stream()
                        .filter(member -> member.accepts(value))
                        .findFirst()
                        .orElse(of(Kind.ANY))
                        .narrowedTo(value);
    }

    /** Whether the type, or one of its alternatives, is of this kind. */
    public boolean mayBe(Kind wanted) {
        return kind == wanted || (kind == Kind.UNION && members.stream().anyMatch(member -> member.mayBe(wanted)));
    }

    /** Whether some value of this type, other than null or an empty array, may also have the other type. */
    public boolean overlaps(Type other) {
        if (kind == Kind.UNION) {
            return members.stream().anyMatch(member -> member.kind != Kind.NULL && member.overlaps(other));
        } else if (other.kind == Kind.UNION) {
            return other.overlaps(this);
        } else if (kind == Kind.ARRAY && other.kind == Kind.ARRAY) {
            return items().overlaps(other.items());
        }
        Set<Kind> both = EnumSet.of(kind, other.kind);
        return both.size() == 1
                || both.contains(Kind.ANY)
                || both.contains(Kind.NULL)
                || EnumSet.range(Kind.INT, Kind.DOUBLE).containsAll(both)
                || both.equals(EnumSet.of(Kind.STRING, Kind.ENUM));
    }

    public boolean mayHoldFiles() {
        return kind == Kind.FILE
                || kind == Kind.DIRECTORY
                || kind == Kind.ANY
                || members.stream().anyMatch(Type::mayHoldFiles)
                || fields.stream().anyMatch(field -> field.type().mayHoldFiles());
    }

    /** As a document would write it. */
    public String describe() {
        return switch (kind) {
            case FILE, DIRECTORY, ANY -> CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, kind.name());
            case ARRAY -> (items().kind == Kind.UNION ? "(" + items().describe() + ")" : items().describe()) + "[]";
            case ENUM -> "enum (" + String.join(", ", symbols) + ")";
            case UNION -> members.stream().map(Type::describe).collect(Collectors.joining(" or "));
            default -> Ascii.toLowerCase(kind.name());
        };
    }
}
