/** Plugs in a placement strategy of your own. */
@NullMarked
package dev.farflow.api.strategy;

import org.jspecify.annotations.NullMarked;
