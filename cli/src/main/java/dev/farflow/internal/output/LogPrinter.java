package dev.farflow.internal.output;

import dev.farflow.internal.core.Overview;
import dev.farflow.internal.core.Waits;
import dev.farflow.internal.detach.CurrentRun;
import dev.farflow.internal.detach.RunAccess;
import dev.farflow.internal.history.inventory.WholeLogs;
import dev.farflow.internal.history.review.LiveStatus;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Prints the log of a task, or those of all the tasks of a key under their names. */
public final class LogPrinter {
    private static final Duration POLL = Duration.ofMillis(500);

    private final RunAccess run;
    private final WholeLogs whole;
    private final String name;
    private final Console console;
    /** By task, how much of its log has been printed. */
    private final Map<String, Long> printed = new HashMap<>();

    private String lastTask;

    public LogPrinter(RunAccess run, WholeLogs whole, String name, Console console) {
        this.run = run;
        this.whole = whole;
        this.name = name;
        this.console = console;
        lastTask = name;
    }

    /** Returns whether there is any such log. */
    public boolean print() throws IOException, InterruptedException {
        printNews(Set.of());
        return !printed.isEmpty();
    }

    /** Returns when none of the tasks is running or waiting, with whether there was any such log. */
    public boolean follow() throws IOException, InterruptedException {
        while (true) {
            CurrentRun current = run.current(new Overview.Selection(name, Integer.MAX_VALUE));
            LiveStatus live = current.live();
            if (!current.isUnderWay()) {
                return print();
            } else if (live != null && !live.isStarting()) {
                List<Waits.Wait> unfinished = live.overview().tasks().stream()
                        .filter(task -> !task.state().equals("failed"))
                        .toList();
                if (unfinished.isEmpty()) {
                    return print();
                }
                // Until a task starts, its log is that of an earlier run.
                printNews(unfinished.stream()
                        .filter(task -> task.state().equals("waiting"))
                        .map(Waits.Wait::task)
                        .collect(Collectors.toSet()));
            }
            Thread.sleep(POLL.toMillis());
        }
    }

    private void printNews(Set<String> waiting) throws IOException, InterruptedException {
        for (RunAccess.Log log : run.logs(name)) {
            Long known = printed.get(log.task());
            if (known == null ? !waiting.contains(log.task()) : known != log.bytes()) {
                // A log that has shrunk has been begun again.
                printFrom(log, known == null || known > log.bytes() ? 0 : known);
            }
        }
    }

    private void printFrom(RunAccess.Log log, long start) throws IOException, InterruptedException {
        if (!log.task().equals(lastTask)) {
            console.print("==> " + log.task() + " <==");
            lastTask = log.task();
        }
        long offset = start;
        while (offset < log.bytes()) {
            byte[] part = run.readLog(log.file(), offset);
            if (part.length == 0) {
                break;
            }
            whole.copy(log.file(), part, console.bytes());
            offset += part.length;
        }
        console.bytes().flush();
        printed.put(log.task(), offset);
    }
}
