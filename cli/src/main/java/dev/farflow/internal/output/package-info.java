/** Everything that the command prints: text for people, and the JSON that the manual promises to programs. */
@NullMarked
package dev.farflow.internal.output;

import org.jspecify.annotations.NullMarked;
