/**
 * Keeps each pool at the size that the work needs. The {@link dev.farflow.internal.core.provisioning.Autoscaler}
 * decides, {@link dev.farflow.internal.core.provisioning.NodeRequests} asks for nodes and backs off when they fail to
 * come, and {@link dev.farflow.internal.core.provisioning.Drains} sees a node out once its files are safe.
 */
@NullMarked
package dev.farflow.internal.core.provisioning;

import org.jspecify.annotations.NullMarked;
