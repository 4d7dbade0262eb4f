package dev.farflow.internal.watch;

import dev.farflow.internal.content.Trees;
import dev.farflow.internal.core.Overview;
import dev.farflow.internal.detach.CurrentRun;
import dev.farflow.internal.detach.RunAccess;
import dev.farflow.internal.history.review.LiveStatus;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.journal.RunQueries;
import dev.farflow.internal.report.RunSection;
import dev.farflow.internal.state.StateFolder;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The runs of a state folder, which need not exist yet, wherever their coordinators are. */
public final class FolderSource implements RunSource, Closeable {
    /** The tasks of each state, and the failures, that the page lists. */
    public static final Overview.Selection SHOWN = new Overview.Selection("", 20);

    private final StateFolder state;
    private final RunAccess run;
    private @Nullable CurrentRun current;

    public FolderSource(StateFolder state) {
        this.state = state;
        run = RunAccess.to(state);
    }

    @Override
    public Optional<LiveStatus> live() throws IOException {
        current = run.current(SHOWN);
        if (current.live() == null && current.isUnderWay()) {
            throw new IOException("the run's coordinator is starting or ending");
        }
        return Optional.ofNullable(current.live());
    }

    @Override
    public String revision() throws IOException {
        if (run.site().isPresent()) {
            // A journal at a site changes only while its run is under way.
            return run.site().get() + " " + Objects.hashCode(current);
        }
        try {
            BasicFileAttributes journal = Files.readAttributes(state.journal(), BasicFileAttributes.class);
            return journal.fileKey() + " " + journal.lastModifiedTime() + " " + journal.size();
        } catch (NoSuchFileException e) {
            return "";
        }
    }

    /** It reads a copy. A large run takes seconds to read, and a new run would not wait that long for the folder's lock. */
    @Override
    public Optional<RunSection> latest() throws IOException {
        StateFolder copy = new StateFolder(Files.createTempDirectory("farflow-watch"));
        try {
            boolean live = run.consult(journal -> {
                        if (new RunQueries(journal).latestId() > 0) {
                            journal.copyTo(copy.journal());
                        }
                        return journal.isLive();
                    })
                    .orElse(false);
            // In a copy, a run that has just begun would look killed.
            return live ? Optional.empty() : Journal.consult(copy, journal -> RunSection.read(journal, copy, null));
        } finally {
            Trees.tidyAway(copy.path());
        }
    }

    @Override
    public void close() throws IOException {
        run.close();
    }
}
