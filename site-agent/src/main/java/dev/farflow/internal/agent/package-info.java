/**
 * The agent of one node. It takes orders, carries each out on a thread of its own, and reports how each ended. It
 * decides nothing: slots, retries and sources are the coordinator's business.
 */
@NullMarked
package dev.farflow.internal.agent;

import org.jspecify.annotations.NullMarked;
