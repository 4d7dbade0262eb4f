package dev.farflow.internal.cli;

import com.google.common.hash.Hashing;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.manifest.AllowList;
import dev.farflow.internal.site.Platform;
import org.slf4j.LoggerFactory;

/** Loads the libraries that every run needs on another core, while the arguments and the workflow are being read. */
final class Preloader implements Runnable {
    private Preloader() {}

    static void startFor(String... args) {
        // Without farflow-prepare's copy the driver unpacks its own, which an early exit could leave behind.
        if (args.length > 0
                && (args[0].equals("run") || args[0].equals("cwl"))
                && System.getProperty("org.sqlite.lib.path") != null) {
            // SLF4J prints a warning if one thread logs while another is setting it up.
            LoggerFactory.getILoggerFactory();
            Thread thread = new Thread(new Preloader(), "preloader");
            thread.setDaemon(true);
            thread.start();
        }
    }

    @Override
    public void run() {
        // This asks Java for the machine's memory, and has it generate the code that compares records.
        AllowList.admits(Platform.local());
        Hashing.sha256().newHasher().putInt(0);
        Journal.loadDriver();
        // Protobuf looks for classes that are not there, and the first such search opens every jar.
        ClassLoader.getSystemResource("absent");
    }
}
