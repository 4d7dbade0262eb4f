package dev.farflow.internal.cli;

import dev.farflow.internal.diagnostics.RunLogProvider;
import dev.farflow.internal.output.Console;
import dev.farflow.internal.output.ErrorJson;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import picocli.CommandLine;

/** The entry point. */
@CommandLine.Command(
        name = "farflow",
        description = "Runs a file-based workflow across distant sites, so that few bytes cross between them.",
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        versionProvider = Main.ManifestVersion.class,
        usageHelpWidth = 100,
        subcommands = {
            RunCommand.class,
            CwlCommand.class,
            AttachCommand.class,
            CancelCommand.class,
            PlanCommand.class,
            CompareCommand.class,
            ReplayCommand.class,
            StatusCommand.class,
            LogsCommand.class,
            ShellCommand.class,
            GetCommand.class,
            LineageCommand.class,
            ReportCommand.class,
            WatchCommand.class,
            ConvertCommand.class,
            ExportCommand.class,
            CleanCommand.class,
            SitesCommand.class,
            ServeCommand.class,
            AgentCommand.class,
            BenchCommand.class,
            CompletionCommand.class
        })
public final class Main {
    static final int SUCCEEDED = 0;
    static final int FAILED = 1;
    static final int BAD_INPUT = 2;
    static final int INTERRUPTED = 130;

    @CommandLine.Option(
            names = "--debug",
            scope = CommandLine.ScopeType.INHERIT,
            description = "Print a stack trace with an error.")
    boolean debug;

    private Main() {}

    public static void main(String[] args) {
        RunLogProvider.install();
        Console console = new Console(System.out, System.err, Boolean.getBoolean("farflow.terminal"));
        Interrupts interrupts = new Interrupts();
        Runtime.getRuntime()
                .addShutdownHook(new Thread(() -> interrupts.cancelAndWait(() -> {
                    if (wantsJson(args)) {
                        console.printJson(json ->
                                ErrorJson.write(json, "cancelled", "interrupted", "the command was interrupted"));
                    }
                })));
        int status = run(new Invocation(Path.of("").toAbsolutePath(), console, interrupts), args);
        // After a signal the JVM is already exiting, with that signal's exit code.
        if (interrupts.finish()) {
            System.exit(status);
        }
    }

    static int run(Invocation invocation, String... args) {
        Main main = new Main();
        Console console = invocation.console();
        CommandLine line = new CommandLine(main)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .registerConverter(Path.class, Path::of)
                .setOut(console.out())
                .setErr(console.err());
        try {
            CommandLine.ParseResult parsed = line.parseArgs(args);
            if (CommandLine.printHelpIfRequested(parsed)) {
                return SUCCEEDED;
            }
            List<CommandLine> chain = parsed.asCommandLineList();
            CommandLine last = chain.get(chain.size() - 1);
            if (!(last.getCommand() instanceof Subcommand command)) {
                throw new CommandLine.ParameterException(
                        last,
                        "name a command: "
                                + String.join(", ", last.getSubcommands().keySet()));
            }
            return command.execute(invocation);
        } catch (IOException | InterruptedException | RuntimeException | OutOfMemoryError e) {
            int exitCode = ErrorMessage.about(e).print(console, wantsJson(args));
            if (main.debug) {
                e.printStackTrace(console.err());
            }
            return exitCode;
        } finally {
            console.flush();
        }
    }

    /** Not left to picocli, because an error in the other arguments must be reported as JSON too. */
    private static boolean wantsJson(String[] args) {
        return Arrays.asList(args).contains("--json");
    }

    static final class ManifestVersion implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"farflow " + Main.class.getPackage().getImplementationVersion()};
        }
    }
}
