/**
 * CWL's values, held as JSON. The reader at the coordinator and the agent at a node both work on them, which is why
 * this package and its siblings {@code expression}, {@code process} and {@code link} are in this module.
 */
package dev.farflow.internal.cwl.value;
