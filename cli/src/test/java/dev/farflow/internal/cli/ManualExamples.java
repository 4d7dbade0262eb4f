package dev.farflow.internal.cli;

import dev.farflow.internal.cli.ManualPage.Block;
import dev.farflow.internal.site.SitesFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Follows one page from top to bottom, and collects what does not go as it says. CONTRIBUTING.md has the convention. */
final class ManualExamples {
    private static final Pattern FARFLOW_COMMAND = Pattern.compile("(?m)^(?:\\$ |scripts/)?farflow ([^#|>\\n]*)");

    /** Whether a run prints this line depends on the machine, so the manual leaves it out. */
    private static final Pattern SHARED_CORES = Pattern.compile("(?m)^[\\d,]+ slots shared this machine's .*\\n");

    private final ManualShell shell;
    private final List<String> faults = new ArrayList<>();
    private final List<Block> unusedFiles = new ArrayList<>();

    private ManualExamples(ManualShell shell) {
        this.shell = shell;
    }

    static List<String> faultsOf(ManualPage page, Path folder) throws IOException {
        try (ManualShell shell = ManualShell.open(folder)) {
            ManualExamples examples = new ManualExamples(shell);
            for (Block block : page.blocks()) {
                examples.follow(block);
            }
            examples.unusedFiles.forEach(block -> examples.fault(block, "no later example uses this file"));
            if (page.prose().contains("```") || page.prose().contains("~~~")) {
                examples.faults.add(page.name() + ": a fence is indented, or is not three backticks");
            }
            return examples.faults;
        }
    }

    private void follow(Block block) throws IOException {
        if (block.attribute("skip").isPresent()) {
            parse(block);
            return;
        }
        unusedFiles.removeIf(file -> block.text().contains(file.attributes().get("file")));
        if (block.attribute("file").isPresent()) {
            shell.write(block.attributes().get("file"), block.text());
            unusedFiles.add(block);
            return;
        }
        switch (block.language()) {
            case "sh", "bash" -> run(block, block.text(), 0);
            case "console" -> compare(block);
            default -> fault(block, "this block is not run; give it file=NAME or skip=\"REASON\"");
        }
    }

    private String run(Block block, String code, int exit) throws IOException {
        ManualShell.Reply reply = shell.run(code);
        if (reply.exit() != exit) {
            fault(block, code + "\nexited with " + reply.exit() + ", and printed:\n" + reply.printed());
        }
        return reply.printed();
    }

    private void compare(Block block) throws IOException {
        int exit = block.attribute("exit").map(Integer::parseInt).orElse(0);
        for (Transcript step : Transcript.of(block.text())) {
            String printed =
                    SHARED_CORES.matcher(run(block, step.command(), exit)).replaceAll("");
            if (!step.matches(printed)) {
                fault(block, "$ " + step.command() + "\nreally printed:\n" + printed);
            }
        }
    }

    /** Checks what can be checked of a block that is not run. Nothing here contacts a host. */
    private void parse(Block block) throws IOException {
        try {
            if (block.language().equals("yaml") && block.text().contains("sites:")) {
                SitesFile.read(shell.write("skipped.yaml", block.text()));
            } else if (block.language().equals("sh")) {
                run(block, "bash -n '" + shell.write("skipped.sh", block.text()) + "'", 0);
                FARFLOW_COMMAND
                        .matcher(block.text().replace("\\\n", ""))
                        .results()
                        .map(line -> line.group(1).strip().split(" +"))
                        .forEach(words -> new Main().parserFor(words).parseArgs(words));
            }
        } catch (RuntimeException e) {
            fault(block, e.toString());
        }
    }

    private void fault(Block block, String what) {
        faults.add("\n" + block.place() + ": " + what);
    }
}
