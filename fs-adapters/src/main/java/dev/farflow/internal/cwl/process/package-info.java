/**
 * A CWL tool and its parameters, in the one form to which the reader brings documents of every version. Imports,
 * type names and inherited requirements are already resolved, so a node needs no document.
 */
package dev.farflow.internal.cwl.process;
