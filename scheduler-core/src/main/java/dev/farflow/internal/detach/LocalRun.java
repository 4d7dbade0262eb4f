package dev.farflow.internal.detach;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import com.google.common.io.MoreFiles;
import com.google.common.primitives.Bytes;
import dev.farflow.internal.core.Overview;
import dev.farflow.internal.history.review.LiveStatus;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.json.RecordJson;
import dev.farflow.internal.state.Enquiry;
import dev.farflow.internal.state.FolderLock;
import dev.farflow.internal.state.Logs;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A run whose state folder this host has. */
record LocalRun(StateFolder state) implements RunAccess {
    private static final int LOG_PART_BYTES = 1 << 20;

    @Override
    public Optional<String> site() {
        return Optional.empty();
    }

    /** A coordinator writes its ending before its keeper exits, so they are looked for in the other order. */
    @Override
    public CurrentRun current(Overview.Selection selection) throws IOException {
        DetachedFiles files = new DetachedFiles(state);
        LiveStatus live = LiveStatus.of(state, selection).orElse(null);
        boolean kept = live != null || Keeper.isAliveIn(state) || FolderLock.hasDetachedCoordinator(state);
        boolean detached = Files.exists(state.detachedRun());
        Ending ending = RecordJson.read(files.ending(), Ending.class).orElse(null);
        CurrentRun.Phase phase;
        if (ending != null) {
            phase = CurrentRun.Phase.ENDED;
        } else if (!detached) {
            phase = live == null ? CurrentRun.Phase.NONE : CurrentRun.Phase.ATTENDED;
        } else if (kept) {
            phase = CurrentRun.Phase.DETACHED;
        } else {
            phase = Files.exists(files.reportFromSite()) ? CurrentRun.Phase.UNCOLLECTED : CurrentRun.Phase.KILLED;
        }
        Ending known = phase == CurrentRun.Phase.DETACHED
                ? RecordJson.read(files.earlyEnding(), Ending.class)
                        .filter(early -> early.report() != null)
                        .orElse(null)
                : ending;
        return new CurrentRun(phase, ending == null ? live : null, known, notices(files));
    }

    /** The last line may be half written. */
    private static List<String> notices(DetachedFiles files) throws IOException {
        List<String> notices = new ArrayList<>();
        try {
            String text = new String(Files.readAllBytes(files.notices()), UTF_8);
            for (String line :
                    text.substring(0, text.lastIndexOf('\n') + 1).lines().toList()) {
                notices.add(RecordJson.parse(line, String.class));
            }
        } catch (NoSuchFileException e) {
            // It has had nothing to say.
        }
        return notices;
    }

    @Override
    public Optional<StatusAnswer> status(Overview.Selection selection) throws IOException {
        return StatusAnswer.read(this, selection);
    }

    @Override
    public <T> Optional<T> consult(Journal.Query<T> query) throws IOException {
        return Journal.consult(state, query);
    }

    @Override
    public List<Log> logs(String name) throws IOException {
        if (!name.isEmpty()) {
            new Enquiry(Enquiry.Kind.LOGS, name).ask(state);
        }
        Path own = state.logs().resolve(Logs.fileName(name));
        Map<String, Path> found = !name.isEmpty() && Files.exists(own)
                ? Map.of(name, own)
                : Maps.filterKeys(Logs.all(state), new Overview.Selection(name, 0)::includes);
        return found.entrySet().stream()
                .map(log -> new Log(
                        log.getKey(),
                        log.getValue().getFileName().toString(),
                        log.getValue().toFile().length()))
                .toList();
    }

    @Override
    public byte[] readLog(String file, long offset) throws IOException {
        byte[] part = MoreFiles.asByteSource(state.logs().resolve(Path.of(file).getFileName()))
                .slice(offset, LOG_PART_BYTES)
                .read();
        int lines = Bytes.lastIndexOf(part, (byte) '\n') + 1;
        return part.length == LOG_PART_BYTES && lines > 0 ? Arrays.copyOf(part, lines) : part;
    }

    @Override
    public void cancel() throws IOException {
        new Enquiry(Enquiry.Kind.CANCEL, "").ask(state);
    }

    @Override
    public void restart() throws IOException {
        Keeper.restart(state);
    }

    @Override
    public void close() {}
}
