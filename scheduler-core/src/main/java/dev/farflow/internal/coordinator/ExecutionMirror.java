package dev.farflow.internal.coordinator;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.farflow.internal.journal.ExecutionRows;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.json.RecordJson;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.SiteSets;
import dev.farflow.internal.provider.ParallelCalls;
import dev.farflow.internal.session.RemoteSites;
import dev.farflow.internal.shell.ShellQuote;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.ssh.Login;
import dev.farflow.internal.state.StateFolder;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has a coordinator at a site leave its successes on record at the other sites too. If its host goes, and its journal
 * with it, a run from home can then still reuse what their stores hold. A site is told only of tasks that may run there.
 */
public final class ExecutionMirror implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ExecutionMirror.class);
    private static final Duration INTERVAL = Duration.ofSeconds(2);
    private static final Duration LAST_WAIT = Duration.ofSeconds(5);

    /** One line of a site's file, compressed and in Base64. */
    private record Batch(long run, List<ExecutionRows> executions) {}

    private final RunScan scan;
    private final int ownSite;
    private final Journal journal;
    private final RemoteSites remoteSites;
    private final String file;
    private final ExecutorService sender = Executors.newSingleThreadExecutor(
            new ThreadFactoryBuilder().setNameFormat("mirror").setDaemon(true).build());
    private long mirrored;
    private long lastTime = System.nanoTime() - INTERVAL.toNanos();

    private ExecutionMirror(RunScan scan, AtSite atSite, StateFolder state, Journal journal, RemoteSites remoteSites)
            throws IOException {
        this.scan = scan;
        this.ownSite = atSite.site();
        this.journal = journal;
        this.remoteSites = remoteSites;
        file = fileOf(state);
        mirrored = journal.lastExecution();
    }

    /** Null for a coordinator at home. */
    static @Nullable ExecutionMirror ifAtSite(
            RunScan scan, RunSettings settings, Journal journal, RemoteSites remoteSites) throws IOException {
        AtSite atSite = settings.atSite();
        return atSite == null ? null : new ExecutionMirror(scan, atSite, settings.state(), journal, remoteSites);
    }

    /** A word of Bash. */
    private static String fileOf(StateFolder state) throws IOException {
        return "~/.cache/farflow/executions/" + ShellQuote.quote(state.remoteName());
    }

    /** For the coordinator's thread. */
    void sendIfDue() throws IOException {
        if (System.nanoTime() - lastTime >= INTERVAL.toNanos()) {
            send();
        }
    }

    private void send() throws IOException {
        if (journal.lastExecution() == mirrored) {
            return;
        }
        Map<Optional<Site>, List<ExecutionRows>> bySite =
                ExecutionRows.after(journal, mirrored).stream().collect(Collectors.groupingBy(this::siteFor));
        mirrored = journal.lastExecution();
        lastTime = System.nanoTime();
        bySite.forEach((place, executions) ->
                place.ifPresent(site -> sender.execute(() -> append(site, new Batch(journal.run(), executions)))));
    }

    /** The site where it ran, unless that is the coordinator's own. */
    private Optional<Site> siteFor(ExecutionRows execution) {
        Problem problem = scan.problem;
        long allowed = problem.allowedSites(
                        problem.workflow().findTask(execution.task()).orElseThrow())
                & ~SiteSets.only(ownSite);
        return problem.platform()
                .findSite(execution.site())
                .filter(site -> site.index() != ownSite)
                .or(() -> allowed == 0
                        ? Optional.empty()
                        : Optional.of(problem.platform().site(SiteSets.first(allowed))));
    }

    /** A batch that does not arrive costs only its tasks' reuse, and only if this host goes as well. */
    private void append(Site site, Batch batch) {
        try {
            ByteArrayOutputStream line = new ByteArrayOutputStream();
            try (OutputStream packed = new GZIPOutputStream(Base64.getEncoder().wrap(line))) {
                packed.write(RecordJson.format(batch).getBytes(UTF_8));
            }
            remoteSites
                    .launcher(site)
                    .run(
                            "umask 077; file=" + file + "; mkdir -p \"${file%/*}\" && { cat; echo; } >>\"$file\"",
                            new ByteArrayInputStream(line.toByteArray()));
        } catch (IOException e) {
            LOG.info(
                    "site {} did not get the records of {} executions: {}",
                    site.name(),
                    batch.executions().size(),
                    e.getMessage());
        }
    }

    /** Sends the rest. */
    @Override
    public void close() throws IOException {
        try {
            send();
        } finally {
            MoreExecutors.shutdownAndAwaitTermination(sender, LAST_WAIT);
        }
    }

    /** The executions of this run of which a site has the record. */
    public static List<ExecutionRows> fetch(Login site, StateFolder state, long run) throws IOException {
        List<ExecutionRows> found = new ArrayList<>();
        byte[] lines = site.run(
                "file=" + fileOf(state) + "; [[ ! -e $file ]] || cat \"$file\"", InputStream.nullInputStream());
        for (String line : new String(lines, UTF_8).lines().toList()) {
            try (InputStream packed =
                    new GZIPInputStream(Base64.getDecoder().wrap(new ByteArrayInputStream(line.getBytes(UTF_8))))) {
                Batch batch = RecordJson.parse(new String(packed.readAllBytes(), UTF_8), Batch.class);
                found.addAll(batch.run() == run ? batch.executions() : List.of());
            } catch (IOException e) {
                // The coordinator was cut off as it wrote this line.
            }
        }
        return found;
    }

    /** For when the journal is safe at home. */
    static void remove(Platform platform, StateFolder state, RemoteSites remoteSites)
            throws IOException, InterruptedException {
        String script = "rm -f " + fileOf(state);
        ParallelCalls.runAll(
                platform.sites().stream().filter(Site::remote).toList(),
                site -> remoteSites.launcher(site).run(script, InputStream.nullInputStream()));
    }
}
