package dev.farflow.api.strategy;

import java.util.List;
import java.util.Optional;

/** What a strategy is shown. On a rerun it holds only what is left to do. Implemented by Farflow alone. */
public interface Dag {
    /** Each comes after its parents. */
    List<Task> tasks();

    List<Site> sites();

    /** The bandwidth from one site to another. */
    double bytesPerSecond(String from, String to);

    /** One command. */
    interface Task {
        String id();

        /** Shared by the tasks of one rule. */
        String kind();

        /** At a site of speed 1: declared, measured or guessed. */
        double seconds();

        int cores();

        /** The ids of the tasks that must succeed first. */
        List<String> parents();

        List<DataFile> inputs();

        List<DataFile> outputs();

        /** Those that its pin allows and whose nodes it fits. Never empty. */
        List<String> allowedSites();
    }

    /** An input or an output. */
    interface DataFile {
        String path();

        /** Real, declared, measured or guessed. */
        long bytes();

        /** The id of the task that makes it, if any does. */
        Optional<String> producer();

        /** The sites that have it at the start. */
        List<String> sites();
    }

    /** Nodes between which moving a file costs next to nothing. */
    interface Site {
        String name();

        /** Of all its nodes together. */
        int slots();

        double speed();
    }
}
