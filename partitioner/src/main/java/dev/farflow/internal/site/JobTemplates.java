package dev.farflow.internal.site;

import dev.farflow.internal.document.Mapping;
import dev.farflow.internal.document.Notation;
import dev.farflow.internal.document.Scalar;
import dev.farflow.internal.document.Value;
import dev.farflow.internal.workflow.Demand;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the keys of a shape that are particular to its batch system. */
final class JobTemplates {
    private static final List<String> OF_ANY_SHAPE = List.of("nodes", "time", "slots", "memory", "resources");
    private static final Pattern WHOLE_NUMBER = Pattern.compile("-?(0|[1-9]\\d{0,17})");

    private JobTemplates() {}

    /** The system is the key that the shape stands under. */
    static JobTemplate read(String system, Mapping shape) {
        return switch (system) {
            case "slurm" -> slurm(allow(shape, "partition", "account", "args"));
            case "launch" -> commands(allow(shape, "submit", "status", "cancel"));
            default -> pod(allow(shape, "context", "namespace", "image", "volumes", "pod"));
        };
    }

    private static Mapping allow(Mapping shape, String... keys) {
        Stream.concat(
                        shape.entries().stream(),
                        shape.find("resources").stream()
                                .flatMap(resources -> resources.mapping().entries().stream())
                                .filter(entry -> !entry.key().equals(Demand.GPU)))
                .filter(entry -> entry.key().matches("(?i)(nvidia_)?gpus?"))
                .forEach(entry -> {
                    throw entry.error("a job asks for GPUs with resources: {gpu: N}, not with " + entry.key());
                });
        return shape.allowOnly(
                Stream.concat(Stream.of(keys), OF_ANY_SHAPE.stream()).toList());
    }

    private static @Nullable String text(Mapping shape, String key) {
        return shape.find(key).map(Value::text).orElse(null);
    }

    private static JobTemplate slurm(Mapping shape) {
        List<String> args = new ArrayList<>();
        for (Value arg : shape.find("args").map(Value::items).orElse(List.of())) {
            if (arg.text().matches("(?s)(--(wait|array|wrap|test-only)(=.*)?|-W|-a.*)")) {
                throw arg.error(
                        "args cannot have " + arg.text() + ", since Farflow submits one job of its own for each node");
            }
            if (shape.find("args").orElseThrow() instanceof Scalar && arg.text().matches("-\\S+\\s+-.*")) {
                throw arg.error("args takes one word for each item; write a list, as in [--exclusive, --nice=5]");
            }
            args.add(arg.text());
        }
        return new JobTemplate.Slurm(text(shape, "partition"), text(shape, "account"), List.copyOf(args));
    }

    private static JobTemplate commands(Mapping shape) {
        Value submit = shape.require("submit", "qsub \"$agent\"");
        if (uses(submit, "seconds") && shape.find("time").isEmpty()) {
            throw submit.error("submit uses $seconds, so give the jobs a time, as in time: 12h");
        }
        shape.find("cancel").filter(cancel -> !uses(cancel, "job")).ifPresent(cancel -> {
            throw cancel.error("cancel must name its job as $job, as in qdel \"$job\"");
        });
        return new JobTemplate.Commands(submit.text(), text(shape, "status"), text(shape, "cancel"), false);
    }

    private static boolean uses(Value command, String variable) {
        return Pattern.compile("\\$(" + variable + "\\b|\\{" + variable + "[}%#/])")
                .matcher(command.text())
                .find();
    }

    private static JobTemplate pod(Mapping shape) {
        Map<String, String> volumes = new LinkedHashMap<>();
        for (Value volume :
                shape.find("volumes").map(value -> value.mapping().entries()).orElse(List.of())) {
            if (!volume.text().startsWith("/")) {
                throw volume.mismatch("the absolute path at which to mount that claim");
            }
            volumes.put(volume.key(), volume.text());
        }
        return new JobTemplate.Pod(
                shape.require("image", "\"debian:12\"").text().replaceFirst("^docker://", ""),
                volumes,
                shape.find("pod").map(spec -> fields(spec.mapping())).orElse(Map.of()));
    }

    private static Map<String, Object> fields(Mapping mapping) {
        Map<String, Object> fields = new LinkedHashMap<>();
        mapping.entries().stream()
                .filter(entry -> !entry.isNull())
                .forEach(entry -> fields.put(entry.key(), typed(entry)));
        return fields;
    }

    /** Kubernetes tells a number or a flag from a text, as in its own YAML. */
    private static Object typed(Value value) {
        if (value instanceof Mapping mapping) {
            return fields(mapping);
        } else if (!(value instanceof Scalar scalar)) {
            return value.items().stream().map(JobTemplates::typed).toList();
        } else if (scalar.notation().style() != Notation.Style.PLAIN
                && scalar.notation().style() != Notation.Style.GENERATED) {
            return value.text();
        } else if (value.text().matches("true|false")) {
            return value.flag();
        }
        return WHOLE_NUMBER.matcher(value.text()).matches() ? Long.valueOf(value.text()) : value.text();
    }
}
