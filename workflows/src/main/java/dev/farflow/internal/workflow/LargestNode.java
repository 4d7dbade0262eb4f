package dev.farflow.internal.workflow;

/**
 * The most that any node of a run's sites offers, for a tool that fits its jobs to the machine.
 *
 * @param gpus whether jobs are to reserve the GPUs that they ask for
 */
public record LargestNode(int cores, long memoryBytes, boolean gpus) {
    public static LargestNode thisMachine() {
        return new LargestNode(Runtime.getRuntime().availableProcessors(), Long.MAX_VALUE, false);
    }
}
