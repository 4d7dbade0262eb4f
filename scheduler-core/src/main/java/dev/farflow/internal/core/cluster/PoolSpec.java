package dev.farflow.internal.core.cluster;

import dev.farflow.internal.workflow.Demand;
import java.util.List;

/**
 * Nodes that the core can ask for. Each has one of the pool's stores, so the stores are as many as there may be nodes.
 *
 * @param size what each node offers
 * @param timeLimit how many seconds each node lasts, or {@link NodeSpec#NEVER}
 * @param elastic its nodes are asked for when there is work and released when there is none, as batch jobs are.
 *     Otherwise each is always wanted, and is started again when it is lost
 */
public record PoolSpec(int site, List<Integer> stores, Demand size, double timeLimit, boolean elastic) {}
