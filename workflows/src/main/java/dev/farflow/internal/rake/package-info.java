/**
 * Lists a Rakefile's tasks through rake. The work is in the Ruby resources: {@code list.rb} walks the goals, {@code
 * recipes.rb} writes the script that executes one task on a node, {@code actions.rb} decides whether an action can
 * travel without the Rakefile, and {@code loading.rb} makes the Rakefile load on a node as it did at home.
 */
@NullMarked
package dev.farflow.internal.rake;

import org.jspecify.annotations.NullMarked;
