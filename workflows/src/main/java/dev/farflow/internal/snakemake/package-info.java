/**
 * Lists a Snakefile's jobs through snakemake. The work is in the Python resources: {@code list.py} turns snakemake's
 * DAG into jobs, and {@code farflow_node.py} runs a {@code run:} or {@code script:} job on a node.
 */
@NullMarked
package dev.farflow.internal.snakemake;

import org.jspecify.annotations.NullMarked;
