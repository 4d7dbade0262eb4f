package dev.farflow.internal.provider;

import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import dev.farflow.internal.coordinator.Submission;
import dev.farflow.internal.shell.ShellQuote;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.site.SlurmTime;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One Slurm job for each node, so that each starts as soon as the queue has room for it. */
record SlurmProvider(AgentLauncher launcher) implements NodeProvider {
    /** As {@code --parsable} has it, or as a site's wrapper that drops that option does. */
    private static final Pattern SUBMITTED =
            Pattern.compile("job (?:Submitted batch job )?(\\d+)(;.*| on cluster .*)?");

    private static final Pattern SCRIPT = Pattern.compile(".*/agent-(\\d{1,9})");

    /** A line of {@code farflow_jobs}. */
    private record Listed(String id, String state, String start, String left, String reason, String script) {}

    private Site site() {
        return launcher.config.site();
    }

    private SlurmOptions options(Node node) {
        return new SlurmOptions(site().shapeOf(node));
    }

    private List<String> clusters() {
        return site().shapes().stream()
                .map(shape -> new SlurmOptions(shape).cluster())
                .distinct()
                .toList();
    }

    private RemoteScript withFunctions(RemoteScript script) {
        return script.set("name", launcher.config.name()).include("slurm.sh");
    }

    @Override
    public void prepare(AgentLauncher.Gateway gateway) throws IOException {
        launcher.writeNodeScripts(gateway);
        // An earlier gateway may have lost its folder, and its jobs are then known only by their name.
        launcher.saveEnvironment(gateway.resumed() ? "" : cancelScript());
    }

    @Override
    public Map<Node, Submission> submit(List<Node> nodes) throws IOException {
        RemoteScript script = withFunctions(launcher.inSavedEnvironment())
                .add("cd \"$folder\" || exit; options=(" + options(nodes.get(0)).sbatch() + ")")
                .add("for n in "
                        + nodes.stream()
                                .map(node -> String.valueOf(launcher.config.ordinalOf(node)))
                                .collect(Collectors.joining(" ")))
                .add("""
                        do
                          farflow_exit_if_superseded
                          rm -f $n.log
                          id=$(sbatch --parsable --output=$n.log "${options[@]}" --job-name="$name" "$PWD/agent-$n" 2>sbatch.log) ||
                            { echo "refused $({ echo "$id"; cat sbatch.log; } | tr '\\n' ' ')"; break; }
                          echo "job ${id##*$'\\n'}"
                        done""");
        Map<Node, Submission> answers = new LinkedHashMap<>();
        for (String line : script.runOn(launcher.login).lines().toList()) {
            Matcher job = SUBMITTED.matcher(line.strip());
            String cause = "sbatch did not take its job: "
                    + line.substring(line.indexOf(' ') + 1)
                            .replace("sbatch: error: ", "")
                            .strip();
            answers.put(
                    nodes.get(answers.size()),
                    job.matches()
                            ? new Submission.Accepted(job.group(1), "")
                            : SlurmReplies.isPassing(line)
                                    ? new Submission.Later(cause)
                                    : new Submission.Refused(cause, false));
        }
        return answers;
    }

    @Override
    public boolean hasQueue() {
        return true;
    }

    @Override
    public List<Job> poll(Map<Node, String> known) throws IOException {
        RemoteScript script = withFunctions(launcher.inSavedEnvironment()).add("date +%s");
        clusters().forEach(cluster -> script.add("farflow_jobs " + cluster + " || exit"));
        List<String> lines = script.runOn(launcher.login).lines().toList();
        long now = Long.parseLong(lines.get(0));
        Map<String, Listed> listed = new LinkedHashMap<>();
        lines.stream()
                .map(Splitter.on('|').limit(7)::splitToList)
                .filter(fields -> fields.size() == 7 && fields.get(0).equals("job"))
                .forEach(fields -> listed.put(
                        fields.get(1),
                        new Listed(
                                fields.get(1),
                                fields.get(2),
                                fields.get(3),
                                fields.get(4),
                                fields.get(5),
                                fields.get(6))));
        List<Job> jobs = new ArrayList<>();
        known.forEach((node, id) -> jobs.add(job(
                node,
                Objects.requireNonNullElse(listed.remove(id), new Listed(id, "COMPLETED", "", "", "", "")),
                now)));
        for (Listed other : listed.values()) {
            Matcher name = SCRIPT.matcher(other.script());
            if (name.matches()
                    && Integer.parseInt(name.group(1)) <= site().nodes().size()) {
                Optional.of(job(launcher.config.nodeAt(Integer.parseInt(name.group(1))), other, now))
                        .filter(job -> !job.hasEnded())
                        .ifPresent(jobs::add);
            }
        }
        return withLogs(jobs);
    }

    private Job job(Node node, Listed listed, long now) {
        Job.State state = SlurmReplies.state(
                listed.state(),
                listed.reason(),
                !options(node).partition().orElse("").contains(","));
        String detail = switch (state) {
            case PENDING ->
                "Slurm has its job pending" + (listed.reason().equals("None") ? "" : " (" + listed.reason() + ")");
            case RUNNING -> "its Slurm job has started";
            case IMPOSSIBLE -> "Slurm can never start its job " + listed.id() + " (" + listed.reason() + ")";
            case ENDED, OUT_OF_MEMORY -> "its Slurm job " + listed.id() + " " + SlurmReplies.ending(listed.state());
        };
        Long start = Longs.tryParse(listed.start());
        // A job that has overrun its limit has INVALID left.
        double left = listed.left().equals("UNLIMITED")
                ? Double.POSITIVE_INFINITY
                : SlurmTime.parse(listed.left())
                        .map(time -> (double) time.toSeconds())
                        .orElse(Double.NaN);
        return new Job(node, listed.id(), state, detail, start == null ? Double.NaN : (double) (start - now), left);
    }

    /** The end of a job's log says why its agent did not start. */
    private List<Job> withLogs(List<Job> jobs) throws IOException {
        List<Job> ended = jobs.stream().filter(Job::hasEnded).toList();
        if (ended.isEmpty()) {
            return jobs;
        }
        RemoteScript script = launcher.config.fenced(new RemoteScript()).include("log.sh");
        ended.forEach(job -> script.add("echo %1$d \"$(print_log ~/\"$folder\"/%1$d.log | tail -n 2 | tr '\\n' ' ')\""
                .formatted(launcher.config.ordinalOf(job.node()))));
        Map<Integer, String> logs = script.runForEachNode(launcher.login);
        return jobs.stream()
                .map(job -> {
                    String log = job.hasEnded()
                            ? logs.getOrDefault(launcher.config.ordinalOf(job.node()), "")
                                    .strip()
                            : "";
                    return log.isEmpty() ? job : new Job(job.node(), job.id(), job.state(), job.detail() + ": " + log);
                })
                .toList();
    }

    @Override
    public boolean canWithdraw(Node node) {
        return true;
    }

    /** A job that has ended already cannot be cancelled, and the next poll finds one that could not be for another reason. */
    @Override
    public void cancel(Map<Node, String> jobs) throws IOException {
        RemoteScript script = withFunctions(launcher.inSavedEnvironment());
        jobs.entrySet().stream()
                .collect(Collectors.groupingBy(
                        job -> options(job.getKey()).cluster(),
                        Collectors.mapping(job -> ShellQuote.quote(job.getValue()), Collectors.joining(" "))))
                .forEach((cluster, ids) -> script.add("farflow_cancel " + cluster + " " + ids + " || true"));
        script.runOn(launcher.login);
    }

    @Override
    public String cancelScript() {
        RemoteScript script = withFunctions(new RemoteScript().add("("));
        clusters()
                .forEach(cluster ->
                        script.add("farflow_cancel " + cluster + " || { sleep 1; farflow_cancel " + cluster + "; }"));
        return script.add(")").toString();
    }

    @Override
    public void addJava() throws IOException {
        launcher.installJava();
    }
}
