/** What stands behind the interfaces of {@code dev.farflow.api}. */
@NullMarked
package dev.farflow.internal.facade;

import org.jspecify.annotations.NullMarked;
