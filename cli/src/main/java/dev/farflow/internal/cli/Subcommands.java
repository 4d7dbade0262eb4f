package dev.farflow.internal.cli;

import com.google.common.collect.ImmutableMap;
import java.util.Map;

/** The table of commands. Picocli is slow to inspect a command's class, so it gets only those that it needs. */
final class Subcommands {
    /** In the order of the help. */
    private static final Map<String, Class<?>> ALL = ImmutableMap.<String, Class<?>>builder()
            .put("run", RunCommand.class)
            .put("cwl", CwlCommand.class)
            .put("attach", AttachCommand.class)
            .put("cancel", CancelCommand.class)
            .put("plan", PlanCommand.class)
            .put("compare", CompareCommand.class)
            .put("replay", ReplayCommand.class)
            .put("status", StatusCommand.class)
            .put("logs", LogsCommand.class)
            .put("shell", ShellCommand.class)
            .put("get", GetCommand.class)
            .put("lineage", LineageCommand.class)
            .put("report", ReportCommand.class)
            .put("watch", WatchCommand.class)
            .put("convert", ConvertCommand.class)
            .put("export", ExportCommand.class)
            .put("clean", CleanCommand.class)
            .put("sites", SitesCommand.class)
            .put("serve", ServeCommand.class)
            .put("agent", AgentCommand.class)
            .put("bench", BenchCommand.class)
            .put("completion", CompletionCommand.class)
            .buildOrThrow();

    private Subcommands() {}

    /** By name. Help, completion and the message about a wrong name need all of them. */
    static Map<String, Class<?>> neededFor(String... args) {

        Class<?> named = args.length == 0 ? null : ALL.get(args[0]);
        return named == null || named == CompletionCommand.class ? ALL : Map.of(args[0], named);
    }
}
