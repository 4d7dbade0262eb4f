package dev.farflow.internal.sandbox;

import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Recognises a script that does nothing but run one program. It errs toward no. */
final class SimpleCommand {
    /** A plain name, then no character that could begin another command. */
    private static final Pattern SHAPE = Pattern.compile("([a-zA-Z][\\w.+-]*+)(?:[ \\t](?:>&|[^;&|()`\\n])*+)?\\n?");

    /** Bash's own words, which come before programs of the same name. */
    private static final Set<String> BASH_WORDS = Set.of("""
            alias bg bind break builtin caller case cd command compgen complete compopt continue coproc declare dirs disown do
            done echo elif else enable esac eval exec exit export false fc fg fi for function getopts hash help history if in
            jobs kill let local logout mapfile popd printf pushd pwd read readarray readonly return select set shift shopt
            source suspend test then time times trap true type typeset ulimit umask unalias unset until wait while""".split("\\s+"));

    private SimpleCommand() {}

    static Optional<String> programOf(String script) {
        Matcher command = SHAPE.matcher(script);
        return command.matches() && !BASH_WORDS.contains(command.group(1))
                ? Optional.of(command.group(1))
                : Optional.empty();
    }
}
