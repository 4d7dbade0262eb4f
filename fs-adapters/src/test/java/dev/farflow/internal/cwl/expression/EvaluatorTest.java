package dev.farflow.internal.cwl.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import dev.farflow.internal.cwl.value.CwlException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EvaluatorTest {
    private static final JsonObject INPUTS = JsonParser.parseString(
                    "{'n': 3, 'word': 'ab', 'list': [1, {'b': null, 'a': 1e3}], 'odd key': true}")
            .getAsJsonObject();
    private static final Dialect SCRIPTED = new Dialect(true, "function twice(x) { return 2 * x; }", false);

    private static JsonElement evaluate(Dialect dialect, String text) {
        return new Evaluator(dialect, INPUTS, new JsonObject()).evaluate(text);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            $(inputs.n)                   | 3
            $(inputs['odd key'])          | true
            $(inputs.list.length)         | 2
            $(inputs.word[1])$(self)      | "bnull"
            x$(inputs.list)               | 'x[1, {"a": 1000, "b": null}]'
            \\$(inputs.n) \\\\$(inputs.n) | '$(inputs.n) \\\\3'
            """)
    void parameterReferencesNeedNoJavaScript(String text, String json) {
        assertThat(evaluate(Dialect.PLAIN, text)).isEqualTo(JsonParser.parseString(json));
    }

    @Test
    void javaScriptSeesTheLibraryAndMayHoldBracketsInStringsAndQuotesInComments() {
        assertThat(evaluate(SCRIPTED, "${ // it's fine\n return [twice(inputs.n), '})'] }"))
                .isEqualTo(JsonParser.parseString("[6, '})']"));
        assertThat(evaluate(SCRIPTED, "$(inputs.absent)").isJsonNull()).isTrue();
        assertThatThrownBy(() -> evaluate(Dialect.PLAIN, "$(inputs.n + 1)"))
                .hasMessageContaining("InlineJavascriptRequirement");
    }

    @Test
    void aScriptReachesNeitherJavaNorAnEarlierScript() {
        evaluate(SCRIPTED, "${ Object.prototype.left = 1; return 0; }");
        assertThat(evaluate(
                        SCRIPTED, "$([typeof java, typeof Packages, typeof XML, typeof load, typeof {}.left].join())"))
                .isEqualTo(new JsonPrimitive("undefined,undefined,undefined,undefined,undefined"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            { for (;;) try { for (;;); } catch (e) {} }                      | 1   | ran past the limit
            { var all = []; for (;;) all.push(new Array(100).fill(1)); }     | 100 | limit of 16 MiB
            { return new Array(1e9).fill(1).length; }                        | 100 | limit of 16 MiB
            { function down() { return 1 + down(); } return down(); }        | 100 | stack depth
            """)
    void aRunawayScriptIsStopped(String code, int seconds, String message) {
        // A script that is stopped while Rhino starts up can leave one of its classes unusable.
        evaluate(SCRIPTED, "${ try { return new Array(2).fill(1); } catch (e) {} }");
        Budget.Limits limits = new Budget.Limits(Duration.ofSeconds(seconds), 16 << 20);
        assertThatThrownBy(() -> JavaScript.evaluate(code, "", new JsonObject(), limits))
                .isInstanceOf(CwlException.class)
                .hasMessageContaining(message);
    }
}
