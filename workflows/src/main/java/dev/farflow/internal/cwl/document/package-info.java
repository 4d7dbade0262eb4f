/**
 * The parser of CWL 1.0, 1.1 and 1.2. {@code CwlDocument} reads a process with all that it runs and imports, and its
 * job file. Each error gives a file and a line.
 */
package dev.farflow.internal.cwl.document;
