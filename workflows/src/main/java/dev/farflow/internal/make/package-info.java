/**
 * Lists a GNU Makefile's jobs by asking make twice. {@link RuleBase} is make's printed database, with every pattern
 * resolved. {@link RecipeProbe} then has make expand each needed recipe in its target's own context. {@link MakeJobs}
 * turns targets into jobs, and {@link RecipeScript} a recipe into Bash. No recipe is run.
 */
@NullMarked
package dev.farflow.internal.make;

import org.jspecify.annotations.NullMarked;
