/** The folder in which a workflow's runs keep their journal, their logs and local nodes' stores. */
@NullMarked
package dev.farflow.internal.state;

import org.jspecify.annotations.NullMarked;
