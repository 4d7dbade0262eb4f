/**
 * CWL's expressions. {@code Template} finds them in a string, and {@code Evaluator} works them out: a parameter
 * reference by itself, and anything else in {@code JavaScript}, whose engine is loaded only then.
 */
package dev.farflow.internal.cwl.expression;
