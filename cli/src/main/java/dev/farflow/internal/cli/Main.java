package dev.farflow.internal.cli;

import dev.farflow.internal.diagnostics.RunLogProvider;
import dev.farflow.internal.output.Console;
import dev.farflow.internal.output.ErrorJson;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;

/** The entry point. */
@CommandLine.Command(
        name = "farflow",
        description = "Runs a file-based workflow across distant sites, so that few bytes cross between them.",
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        versionProvider = Main.ManifestVersion.class,
        usageHelpWidth = 100)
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

    Main() {}

    public static void main(String[] args) {
        RunLogProvider.install();
        Preloader.startFor(args);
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
        Console console = invocation.console();
        // Setting picocli up takes longer than all the rest of this command.
        if (List.of(args).equals(List.of("--version"))) {
            console.out().println(version());
            console.flush();
            return SUCCEEDED;
        }
        Main main = new Main();
        CommandLine line = main.parserFor(args).setOut(console.out()).setErr(console.err());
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

    /** A parser that knows the commands which these arguments need. */
    CommandLine parserFor(String... args) {
        CommandLine line = new CommandLine(this);
        // A method reference to picocli would keep its main class out of the class-data archive: see farflow-prepare.
        for (Map.Entry<String, Class<?>> command : Subcommands.neededFor(args).entrySet()) {
            line.addSubcommand(command.getKey(), command.getValue());
        }
        return line.setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .registerConverter(Path.class, Path::of);
    }

    private static String version() {
        return "farflow " + Main.class.getPackage().getImplementationVersion();
    }

    /** Not left to picocli, because an error in the other arguments must be reported as JSON too. */
    private static boolean wantsJson(String[] args) {
        return Arrays.asList(args).contains("--json");
    }

    static final class ManifestVersion implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {version()};
        }
    }
}
