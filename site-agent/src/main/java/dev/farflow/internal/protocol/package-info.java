/** The messages of {@code wire.proto}, and their translation to and from the values that the code works with. */
@NullMarked
package dev.farflow.internal.protocol;

import org.jspecify.annotations.NullMarked;
