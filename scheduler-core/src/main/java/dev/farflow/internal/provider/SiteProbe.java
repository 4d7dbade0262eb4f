package dev.farflow.internal.provider;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import dev.farflow.internal.sandbox.BashEnvironment;
import dev.farflow.internal.site.Access;
import dev.farflow.internal.site.JobTemplate;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Shape;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.site.SiteSoftware;
import dev.farflow.internal.ssh.Login;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Demand;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;

/** Asks sites for what the sites file leaves out, and refuses one whose jobs could never start. */
public final class SiteProbe {
    private static final String OF_THIS_HOST =
            "echo $(env -u OMP_NUM_THREADS nproc) $(($(awk '/^MemTotal/ {print $2}' /proc/meminfo) * 1024))";
    /** A shell function of the others would not reach the agent, which runs them. */
    private static final String FIND_PROGRAMS = SiteSoftware.PROGRAMS.stream()
            .map(program -> "type " + (program.equals("module") ? "" : "-P ") + program + " &>/dev/null && echo "
                    + program + "; ")
            .collect(Collectors.joining("", "", "true"));

    /** Beside the largest task, a job needs this much for its agent. */
    private static final long AGENT_BYTES = 300L << 20;
    /** For each slot, where the node's own memory is not known. */
    private static final long USUAL_BYTES = 1L << 30;

    private interface Question {
        Site ask(Site site) throws IOException;
    }

    private SiteProbe() {}

    private static Platform askEach(Platform platform, Question question) throws IOException, InterruptedException {
        return platform.withSites(ParallelCalls.forAll(platform.sites(), site -> {
            try {
                return question.ask(site);
            } catch (IOException e) {
                throw new SiteException(site, e);
            }
        }));
    }

    /** With the nodes' real slots, memory and time limits. */
    public static Platform fillIn(Platform platform) throws IOException, InterruptedException {
        return platform.sites().stream().noneMatch(Site::remote) ? platform : askEach(platform, SiteProbe::fillIn);
    }

    /** Of a site's hosts, only the first is asked. */
    public static Site fillIn(Site site) throws IOException {
        Access access = site.access();
        if (access == null) {
            return site;
        }
        try (Login login = AgentLauncher.loginTo(site)) {
            if (access.agents() instanceof Access.InSlurmJobs) {
                SlurmProbe slurm = new SlurmProbe(site, login);
                List<Shape> shapes = new ArrayList<>();
                for (Shape shape : site.shapes()) {
                    Shape real = slurm.fillIn(shape);
                    slurm.refuseIfImpossible(real);
                    shapes.add(real);
                }
                return site.withShapes(shapes);
            }
            for (Shape shape : site.shapes()) {
                if (shape.job() instanceof JobTemplate.Commands commands && commands.status() != null) {
                    refuseIfNotFound(site, commands.status(), login);
                }
            }
            if (access.agents() instanceof Access.OnLoginHost host && !host.explicit()) {
                refuseIfCluster(site, login);
            }
            Shape shape = site.shapes().get(0);
            if (site.hasQueuedNodes() || (shape.slotsGiven() && shape.hasMemory())) {
                return site;
            }
            try (Login node = access.agents() instanceof Access.OnNamedHosts
                    ? login.through(site.nodes().get(0).name())
                    : login) {
                List<String> found = Splitter.on(' ')
                        .splitToList(
                                new RemoteScript().add(OF_THIS_HOST).runOn(node).strip());
                return site.withCapacity(
                        shape.slotsGiven() ? shape.size().cores() : Integer.parseInt(found.get(0)),
                        shape.hasMemory() ? shape.size().memoryBytes() : Long.parseLong(found.get(1)));
            }
        }
    }

    /** With the programs that the workflow's software needs, and with jobs that ask for the memory that its tasks do. */
    public static Platform fitTo(Workflow workflow, Platform platform) throws IOException, InterruptedException {
        boolean anyJobs = platform.sites().stream().anyMatch(Site::hasQueuedNodes);
        List<Task> special = workflow.tasksAndExamples()
                .filter(task -> !task.command().software().isEmpty()
                        || (anyJobs && task.demand().memoryBytes() > 0))
                .toList();
        return special.isEmpty()
                ? platform
                : askEach(platform, site -> {
                    List<Task> there = special.stream()
                            .filter(task -> mayRunAt(task, site, platform))
                            .toList();
                    boolean hasSoftware = there.stream()
                            .anyMatch(task ->
                                    !site.toProvide(task.command().software()).isEmpty());
                    return withMemory(
                            hasSoftware
                                    ? site.withSoftware(site.software().withPrograms(programs(site, workflow)))
                                    : site,
                            there);
                });
    }

    private static boolean mayRunAt(Task task, Site site, Platform platform) {
        List<String> named = task.policy().sites();
        return site.slots() > 0
                && (named.isEmpty()
                        || named.contains(site.name())
                        || (named.contains("home") && site.index() == platform.home()));
    }

    /** Those of {@link SiteSoftware#PROGRAMS} that the site has after its setup. A remote one's login host speaks for it. */
    private static Set<String> programs(Site site, Workflow workflow) throws IOException {
        Access access = site.access();
        if (access == null) {
            Process bash = new BashEnvironment(TaskEnvironment.of(site, workflow))
                    .bash(FIND_PROGRAMS)
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            return bash.inputReader(UTF_8).lines().collect(Collectors.toSet());
        }
        try (Login login = AgentLauncher.loginTo(site)) {
            return RemoteScript.afterSetup(site)
                    .add(FIND_PROGRAMS)
                    .runOn(login)
                    .lines()
                    .collect(Collectors.toSet());
        }
    }

    private static Site withMemory(Site site, List<Task> tasks) throws IOException {
        if (!site.hasQueuedNodes()) {
            return site;
        }
        try (Login login = AgentLauncher.loginTo(site)) {
            SlurmProbe slurm = new SlurmProbe(site, login);
            List<Shape> shapes = new ArrayList<>();
            for (Shape shape : site.shapes()) {
                long largest = tasks.stream()
                        .map(Task::demand)
                        .filter(demand -> demand.fitsIn(shape.size()))
                        .mapToLong(Demand::memoryBytes)
                        .max()
                        .orElse(0);
                OptionalLong bytes = OptionalLong.empty();
                if (largest > 0 && !shape.hasMemory() && shape.job() instanceof JobTemplate.Slurm) {
                    bytes = slurm.memoryFor(shape, largest + AGENT_BYTES);
                } else if (largest > 0 && !shape.hasMemory() && shape.job() instanceof JobTemplate.Pod) {
                    bytes = OptionalLong.of(Math.max(
                            largest + AGENT_BYTES, USUAL_BYTES * shape.size().cores()));
                }
                shapes.add(
                        bytes.isEmpty()
                                ? shape
                                : shape.withCapacity(shape.size().cores(), bytes.getAsLong()));
            }
            return site.withShapes(shapes);
        }
    }

    /** Any other failure may pass. */
    private static void refuseIfNotFound(Site site, String status, Login login) throws IOException {
        String error = RemoteScript.afterSetup(site)
                .set("farflow_command", status)
                .add(
                        "said=$({ set -eo pipefail && eval \"$farflow_command\"; } 2>&1 >/dev/null </dev/null); (($? != 127)) || echo \"${said#*line *: }\"")
                .runOn(login)
                .strip();
        if (!error.isEmpty()) {
            throw new BadInputException(
                    site.location(), "the status command of site " + site.name() + " cannot run: " + error);
        }
    }

    /** A cluster's login host is shared, and tasks must not fill its cores unless the user says so. */
    private static void refuseIfCluster(Site site, Login login) throws IOException {
        String system = RemoteScript.afterSetup(site)
                .include("batch-system.sh")
                .runOn(login)
                .strip();
        if (!system.isEmpty()) {
            throw new BadInputException(
                    site.location(),
                    "site " + site.name() + " would run its tasks on a cluster's login host: " + system
                            + " answers there. "
                            + (system.equals("Slurm")
                                    ? "To run them in Slurm jobs, add slurm: {nodes: 4}"
                                    : "To run them in batch jobs, add launch: with a command that submits \"$agent\"")
                            + ". To run them on that host all the same, say how many of its cores to use, as in slots: 2");
        }
    }

    /** What a remote site's login host may do to a run, with advice. */
    public static List<String> warnings(Site site) {
        if (requireNonNull(site.access()).agents() instanceof Access.InPods) {
            return List.of();
        }
        try (Login login = AgentLauncher.loginTo(site)) {
            List<String> warnings = new ArrayList<>(HomeQuotaProbe.warnings(site, login, HomeQuotaProbe.PATIENCE));
            if (!new RemoteScript()
                    .include("logout.sh")
                    .add("ends_at_logout && ! lingers && echo ends; true")
                    .runOn(login)
                    .isBlank()) {
                warnings.add(
                        "systemd there ends your processes at logout (KillUserProcesses), so running tasks are lost whenever the connection is. To keep them, run 'loginctl enable-linger' there");
            }
            return warnings;
        } catch (IOException e) {
            return List.of("could not find how much room the stores have: " + e.getMessage());
        }
    }
}
