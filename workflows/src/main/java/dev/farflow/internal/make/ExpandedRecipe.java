package dev.farflow.internal.make;

import java.util.List;
import java.util.Map;

/**
 * A recipe as make would run it for one target.
 *
 * @param shell the words of SHELL and .SHELLFLAGS
 * @param lines one for each line as written, prefixes included; a canned recipe makes several commands of one
 */
record ExpandedRecipe(List<String> shell, List<String> lines, Map<String, String> environment) {}
