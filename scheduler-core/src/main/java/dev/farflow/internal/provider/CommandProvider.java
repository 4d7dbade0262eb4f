package dev.farflow.internal.provider;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import dev.farflow.internal.coordinator.Submission;
import dev.farflow.internal.shell.ShellQuote;
import dev.farflow.internal.site.JobTemplate;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Shape;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.workflow.Demand;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Submits, lists and cancels jobs with the site's own {@code launch} commands. {@code launch.sh} runs them. */
record CommandProvider(AgentLauncher launcher) implements NodeProvider {
    private static final Pattern STATUS =
            Pattern.compile("(?<id>(?<ordinal>\\d{1,9})-\\d+) (?<state>pending|ended) ?(?<detail>.*)");

    private Site site() {
        return launcher.config.site();
    }

    private static JobTemplate.Commands commands(Shape shape) {
        return (JobTemplate.Commands) requireNonNull(shape.job());
    }

    private static RemoteScript withFunctions(RemoteScript script) {
        return script.include("log.sh").include("launch.sh");
    }

    @Override
    public void prepare(AgentLauncher.Gateway gateway) throws IOException {
        launcher.writeNodeScripts(gateway);
        launcher.saveEnvironment("");
    }

    @Override
    public Map<Node, Submission> submit(List<Node> nodes) throws IOException {
        Shape shape = site().shapeOf(nodes.get(0));
        Demand size = shape.size();
        // The command may use any variable of the setup's, exported or not.
        RemoteScript script = withFunctions(launcher.config.fenced(RemoteScript.afterSetup(site())))
                .set("slots", size.cores())
                .set("memory_mb", shape.hasMemory() ? shape.memoryMebibytes() : "")
                .set("gpus", size.gpus())
                .set("seconds", Double.isFinite(shape.timeLimitSeconds()) ? Math.round(shape.timeLimitSeconds()) : "")
                .set("farflow_command", commands(shape).submit());
        for (Node node : nodes) {
            // Not as a condition, in which Bash would ignore the command's own set -e.
            script.add("farflow_submit " + launcher.config.ordinalOf(node) + " "
                    + commands(shape).detached() + " \"$farflow_command\"; (($? == 0)) || exit 0");
        }
        Map<Node, Submission> answers = new LinkedHashMap<>();
        for (String line : script.runOn(launcher.login).lines().toList()) {
            List<String> words = Splitter.on(' ').limit(2).splitToList(line);
            answers.put(
                    nodes.get(answers.size()),
                    words.get(0).equals("job")
                            ? new Submission.Accepted(words.get(1), "")
                            : new Submission.Refused(words.get(1).strip(), false));
        }
        return answers;
    }

    @Override
    public boolean hasQueue() {
        return true;
    }

    @Override
    public List<Job> poll(Map<Node, String> jobs) throws IOException {
        RemoteScript script = withFunctions(launcher.inSavedEnvironment());
        site().shapes()
                .forEach(shape -> script.add(
                        forShape("farflow_status", shape, commands(shape).status())));
        return script.runOn(launcher.login)
                .lines()
                .map(STATUS::matcher)
                .filter(Matcher::matches)
                .map(this::job)
                .toList();
    }

    private Job job(Matcher line) {
        Node node = launcher.config.nodeAt(Integer.parseInt(line.group("ordinal")));
        String detail = line.group("detail").strip();
        return line.group("state").equals("ended")
                ? new Job(node, line.group("id"), Job.State.ENDED, detail)
                : new Job(
                        node,
                        line.group("id"),
                        Job.State.PENDING,
                        detail.isEmpty()
                                ? "its launch command has yet to start an agent"
                                : "its queue lists " + detail);
    }

    private String forShape(String function, Shape shape, @Nullable String command) {
        int first = launcher.config.ordinalOf(shape.nodes().get(0));
        return function + " " + first + " " + (first + shape.nodes().size() - 1) + " "
                + ShellQuote.quote(Objects.toString(command, ""));
    }

    @Override
    public boolean canWithdraw(Node node) {
        return commands(site().shapeOf(node)).cancel() != null;
    }

    @Override
    public void cancel(Map<Node, String> jobs) throws IOException {
        RemoteScript script = withFunctions(launcher.inSavedEnvironment());
        jobs.forEach((node, name) -> script.add("farflow_cancel " + ShellQuote.quote(name) + " "
                + ShellQuote.quote(
                        Objects.toString(commands(site().shapeOf(node)).cancel(), ""))));
        script.runOn(launcher.login);
    }

    @Override
    public String cancelScript() {
        RemoteScript script = withFunctions(new RemoteScript().add("source \"$folder/environment\" 2>/dev/null; cd"));
        site().shapes()
                .forEach(shape -> script.add(
                        forShape("farflow_cancel_all", shape, commands(shape).cancel())));
        return script.toString();
    }

    @Override
    public void addJava() throws IOException {
        launcher.installJava();
    }
}
