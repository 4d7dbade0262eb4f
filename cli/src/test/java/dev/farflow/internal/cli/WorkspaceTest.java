package dev.farflow.internal.cli;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a folder of its own. */
abstract class WorkspaceTest {
    static final String TWO_SITES = "sites: {a: {slots: 2}, b: {slots: 2}}";

    Workspace here;

    @BeforeEach
    void makeWorkspace(@TempDir Path folder) {
        here = new Workspace(folder);
    }
}
