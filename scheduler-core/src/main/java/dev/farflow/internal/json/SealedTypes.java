package dev.farflow.internal.json;

import com.google.gson.Gson;
import com.google.gson.JsonSyntaxException;
import com.google.gson.TypeAdapter;
import com.google.gson.TypeAdapterFactory;
import com.google.gson.reflect.TypeToken;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonWriter;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Writes a value of a sealed interface or abstract class as {@code {"ItsClass": value}}. */
final class SealedTypes implements TypeAdapterFactory {
    @Override
    public <T> @Nullable TypeAdapter<T> create(Gson gson, TypeToken<T> token) {
        Class<? super T> type = token.getRawType();
        if (!type.isSealed() || !Modifier.isAbstract(type.getModifiers())) {
            return null;
        }
        return new TypeAdapter<T>() {
            @Override
            public void write(JsonWriter json, T value) throws IOException {
                json.beginObject().name(value.getClass().getSimpleName());
                gson.toJson(value, value.getClass(), json);
                json.endObject();
            }

            @Override
            public T read(JsonReader json) throws IOException {
                json.beginObject();
                String name = json.nextName();
                Type named = Arrays.stream(type.getPermittedSubclasses())
                        .filter(permitted -> permitted.getSimpleName().equals(name))
                        .findFirst()
                        .orElseThrow(() -> new JsonSyntaxException("it has an unknown " + name));
                T value = gson.fromJson(json, named);
                json.endObject();
                return value;
            }
        }.nullSafe();
    }
}
