package dev.farflow.internal.cwl.expression;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.farflow.internal.cwl.value.CwlException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import org.mozilla.javascript.Context;
import org.mozilla.javascript.ContextFactory;
import org.mozilla.javascript.NativeJSON;
import org.mozilla.javascript.RhinoException;
import org.mozilla.javascript.Script;
import org.mozilla.javascript.ScriptableObject;
import org.mozilla.javascript.json.JsonParser;

/**
 * Runs an expression in Rhino. It gets a scope of its own with the language's standard objects, and nothing that
 * reaches Java, files or the network. Values go in and out as JSON text.
 */
final class JavaScript {
    private static final int INSTRUCTIONS_BETWEEN_CHECKS = 2000;
    private static final Duration BETWEEN_CHECKS = Duration.ofMillis(20);
    private static final int DEEPEST_CALL = 10_000;
    private static final long STACK_BYTES = 16 << 20;

    private static final List<String> BUFFERS = List.of(
            "ArrayBuffer",
            "DataView",
            "Int8Array",
            "Uint8Array",
            "Uint8ClampedArray",
            "Int16Array",
            "Uint16Array",
            "Int32Array",
            "Uint32Array",
            "Float16Array",
            "Float32Array",
            "Float64Array",
            "BigInt64Array",
            "BigUint64Array");

    private static final ContextFactory ENGINE = new Engine();
    private static final Cache<List<String>, Script> SCRIPTS =
            CacheBuilder.newBuilder().maximumSize(1000).build();

    /** An Error, since a script could catch an exception and go on. */
    private static final class Ended extends Error {
        private static final long serialVersionUID = 1;
    }

    private static final class Engine extends ContextFactory {
        @Override
        protected Context makeContext() {
            Context context = super.makeContext();
            context.setLanguageVersion(Context.VERSION_ES6);
            context.setInterpretedMode(true);
            context.setClassShutter(name -> false);
            context.setInstructionObserverThreshold(INSTRUCTIONS_BETWEEN_CHECKS);
            context.setMaximumInterpreterStackDepth(DEEPEST_CALL);
            return context;
        }

        @Override
        protected boolean hasFeature(Context context, int feature) {
            // Rhino's XML objects would hand text to Java's parser.
            return feature != Context.FEATURE_E4X && super.hasFeature(context, feature);
        }

        @Override
        protected void observeInstructionCount(Context context, int count) {
            if (Thread.currentThread().isInterrupted()) {
                throw new Ended();
            }
        }
    }

    private JavaScript() {}

    /** Throws a {@link CwlException} at a syntax error. */
    static void check(String code, String library) {
        try (Context context = ENGINE.enterContext()) {
            compile(context, code, library);
        } catch (RhinoException e) {
            throw new CwlException(Template.quote(code) + (library.isEmpty() ? "" : ", or expressionLib,")
                    + " is not valid JavaScript: " + e.details());
        }
    }

    /** The code is an expression in round brackets, or a function's body in curly ones. */
    static JsonElement evaluate(String code, String library, JsonObject variables, Budget.Limits limits) {
        CompletableFuture<Budget> budget = new CompletableFuture<>();
        FutureTask<String> result = new FutureTask<>(() -> {
            budget.complete(new Budget(limits));
            return run(code, library, variables);
        });
        // On another thread, so that this one can watch the budget. Not on a pool's: one that is stopped just as it
        // goes back to its pool is still handed the next script, which then never runs.
        Thread thread = new Thread(null, result, "javascript", STACK_BYTES);
        thread.setDaemon(true);
        thread.start();
        Optional<String> problem = Optional.empty();
        while (problem.isEmpty()) {
            try {
                return com.google.gson.JsonParser.parseString(
                        Uninterruptibles.getUninterruptibly(result, BETWEEN_CHECKS));
            } catch (TimeoutException e) {
                problem = budget.join().exceeded();
                problem.ifPresent(unused -> end(result, thread));
            } catch (ExecutionException e) {
                problem = Optional.of(explain(requireNonNull(e.getCause()), limits));
            }
        }
        throw new CwlException(Template.quote(code) + " failed: " + problem.get());
    }

    /**
     * The interpreter heeds an interrupt, but one long call of a built-in function does not. Up to Java 19, that thread
     * can be stopped, which harms nothing since it works only on its own scope. On later ones it is left to finish.
     */
    @SuppressWarnings({"deprecation", "removal"})
    private static void end(Future<String> result, Thread thread) {
        if (result.cancel(true)) {
            do {
                Uninterruptibles.joinUninterruptibly(thread, BETWEEN_CHECKS);
            } while (isLoadingAClass(thread));
            if (Runtime.version().feature() < 20 && thread.isAlive()) {
                thread.stop();
            }
        }
    }

    /** A thread that is stopped in the midst of that leaves the class unusable. */
    private static boolean isLoadingAClass(Thread thread) {
        return Arrays.stream(thread.getStackTrace())
                .map(StackTraceElement::getMethodName)
                .anyMatch(method -> method.equals("<clinit>") || method.equals("loadClass"));
    }

    private static String explain(Throwable failure, Budget.Limits limits) {
        if (failure instanceof RhinoException thrown) {
            return thrown.details();
        } else if (failure instanceof OutOfMemoryError) {
            return limits.outOfMemory();
        }
        return failure instanceof StackOverflowError ? "it is nested too deeply" : String.valueOf(failure.getMessage());
    }

    private static String run(String code, String library, JsonObject variables) throws JsonParser.ParseException {
        try (Context context = ENGINE.enterContext()) {

            ScriptableObject scope = context.initSafeStandardObjects();
            // CWL's JavaScript has none, and one call could take all of the heap before the budget is looked at.
            BUFFERS.forEach(scope::delete);
            for (Map.Entry<String, JsonElement> variable : variables.entrySet()) {
                scope.put(
                        variable.getKey(),
                        scope,
                        new JsonParser(context, scope)
                                .parseValue(variable.getValue().toString()));
            }
            Object value = compile(context, code, library).exec(context, scope, scope);
            return NativeJSON.stringify(context, scope, value, null, null) instanceof CharSequence json
                    ? json.toString()
                    : "null";
        }
    }

    private static Script compile(Context context, String code, String library) {
        String body = code.startsWith("{") ? code : "{return " + code + ";}";
        return SCRIPTS.asMap()
                .computeIfAbsent(
                        List.of(code, library),
                        unused -> context.compileString(
                                "'use strict';\n" + library + "\n;(function()" + body + ")()", "expression", 1, null));
    }
}
