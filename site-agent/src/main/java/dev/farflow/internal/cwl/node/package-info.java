/**
 * A CWL step's task at its node. {@code ToolRun} works out the inputs, stages them and writes the command line; after
 * the command, it collects the outputs into ports. All of this happens in the agent, which starts no process for it.
 */
package dev.farflow.internal.cwl.node;
