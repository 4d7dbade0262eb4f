package dev.farflow.internal.manifest;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import dev.farflow.internal.workflow.Command;
import dev.farflow.internal.workflow.Demand;
import dev.farflow.internal.workflow.Estimate;
import dev.farflow.internal.workflow.Interpreter;
import dev.farflow.internal.workflow.Location;
import dev.farflow.internal.workflow.Policy;
import dev.farflow.internal.workflow.Task;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Function;

/**
 * A task as bytes. What came from the command line or the environment may be a secret, so it is not written, and is
 * taken from there again. A manifest vouches that both are the same.
 *
 * @param params those of the command line
 */
record TaskCodec(Map<String, String> params, Map<String, String> environment) {
    /** Whether the task has only what is written here. */
    static boolean canEncode(Task task) {
        Policy policy = task.policy();
        return task.command().software().isEmpty()
                && task.command().interpreter() == Interpreter.BASH
                && policy.equals(new Policy(policy.sites(), policy.retries(), policy.timeout(), policy.repeatable()));
    }

    void encode(Task task, BinaryWriter out) throws IOException {
        out.text(task.id());
        out.text(task.kind());
        encode(task.command(), out);
        out.texts(task.inputs());
        out.texts(task.helpers());
        out.texts(task.outputs());
        out.texts(task.after());
        encode(task.demand(), out);
        encode(task.policy(), out);
        out.number(Double.doubleToLongBits(task.estimate().seconds().orElse(0)));
        out.flag(task.estimate().seconds().isPresent());
        out.list(task.estimate().outputBytes(), out::number);
        out.text(task.location().file());
        out.number(task.location().line());
    }

    Task decode(BinaryReader in) {
        return new Task(
                in.text(),
                in.text(),
                command(in),
                in.texts(),
                in.texts(),
                in.texts(),
                in.texts(),
                new Demand(in.count(), in.number(), map(in, unused -> in.number())),
                new Policy(in.texts(), in.count(), in.flag() ? Duration.parse(in.text()) : null, in.flag()),
                new Estimate(seconds(in), in.list(in::number)),
                new Location(in.text(), in.count()));
    }

    private void encode(Command command, BinaryWriter out) throws IOException {
        out.text(command.script());
        out.list(command.variables().entrySet(), variable -> {
            boolean given = variable.getValue().equals(params.get(variable.getKey()));
            out.text(variable.getKey());
            out.flag(given);
            if (!given) {
                out.text(variable.getValue());
            }
        });
        out.list(command.environment().entrySet(), variable -> {
            out.text(variable.getKey());
            out.text(variable.getValue());
        });
        out.texts(command.inherited().keySet());
    }

    private Command command(BinaryReader in) {
        Command command = new Command(
                in.text(),
                map(in, name -> in.flag() ? requireNonNull(params.get(name)) : in.text()),
                map(in, unused -> in.text()));
        List<String> inherited = in.texts();
        return inherited.isEmpty() ? command : command.inheriting("$" + String.join(" $", inherited), environment);
    }

    private static void encode(Demand demand, BinaryWriter out) throws IOException {
        out.number(demand.cores());
        out.number(demand.memoryBytes());
        out.list(demand.resources().entrySet(), resource -> {
            out.text(resource.getKey());
            out.number(resource.getValue());
        });
    }

    private static void encode(Policy policy, BinaryWriter out) throws IOException {
        out.texts(policy.sites());
        out.number(policy.retries());
        Duration timeout = policy.timeout();
        out.flag(timeout != null);
        if (timeout != null) {
            out.text(timeout.toString());
        }
        out.flag(policy.repeatable());
    }

    private static OptionalDouble seconds(BinaryReader in) {
        double seconds = Double.longBitsToDouble(in.number());
        return in.flag() ? OptionalDouble.of(seconds) : OptionalDouble.empty();
    }

    private static <V> Map<String, V> map(BinaryReader in, Function<String, V> valueOf) {
        return ImmutableMap.copyOf(in.list(() -> {
            String name = in.text();
            return Map.entry(name, valueOf.apply(name));
        }));
    }
}
