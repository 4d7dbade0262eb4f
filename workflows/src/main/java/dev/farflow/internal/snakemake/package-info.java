/**
 * Lists a Snakefile's jobs through snakemake. The work is in the Python resources:
 *
 * <ul>
 *   <li>{@code list.py} has snakemake build its DAG, and {@code farflow_listing.py} turns that into jobs;
 *   <li>{@code farflow_checkpoints.py} cuts the DAG where it depends on a checkpoint that has not run;
 *   <li>{@code farflow_commands.py} chooses how a node runs each job, and {@code farflow_node.py} runs those that are not plain Bash;
 *   <li>{@code farflow_version.py} holds all that differs between snakemake's versions.
 * </ul>
 */
@NullMarked
package dev.farflow.internal.snakemake;

import org.jspecify.annotations.NullMarked;
