package dev.farflow.internal.format;

import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.document.Value;
import java.util.Set;
import java.util.stream.Stream;

/** Which names a workflow may give to the variables of a task's shell. */
final class VariableNames {
    private static final Set<String> FARFLOW = Set.of("input", "inputs", "inputs_file", "output", "outputs", "cores");

    /** Variables that Bash sets itself or makes read-only, so that not even {@code env} may set them. */
    private static final Set<String> SET_BY_BASH = words("""
            _ BASH BASHOPTS BASHPID DIRSTACK EPOCHREALTIME EPOCHSECONDS EUID FUNCNAME GROUPS HISTCMD LINENO OLDPWD \
            OPTARG OPTIND PIPESTATUS PPID PWD RANDOM SECONDS SHELLOPTS SHLVL SRANDOM UID""");

    /** Variables that affect Bash or the programs that it starts. Only {@code env} may set them. */
    private static final Set<String> READ_BY_BASH = words("""
            CDPATH CHILD_MAX COLUMNS COMPREPLY COPROC EMACS ENV EXECIGNORE FCEDIT FIGNORE FUNCNEST GLOBIGNORE GLOBSORT \
            HISTCONTROL HISTFILE HISTFILESIZE HISTIGNORE HISTSIZE HISTTIMEFORMAT HOME HOSTFILE HOSTNAME HOSTTYPE IFS \
            IGNOREEOF INPUTRC LANG LD_LIBRARY_PATH LD_PRELOAD LINES LOGNAME MACHTYPE MAIL MAILCHECK MAILPATH MAPFILE \
            OPTERR OSTYPE PATH POSIXLY_CORRECT PROMPT_COMMAND PROMPT_DIRTRIM PS0 PS1 PS2 PS3 PS4 REPLY SHELL TERM \
            TIMEFORMAT TMOUT TMPDIR TZ USER auto_resume histchars""");

    private VariableNames() {}

    /** Checks the name of a parameter or a {@code foreach} value. */
    static String forShell(String name, Value place) {
        forEnvironment(name, place);
        if (READ_BY_BASH.contains(name) || name.startsWith("LC_") || name.startsWith("COMP_")) {
            throw place.error("the name " + name + " belongs to the shell; choose another, or set it under env");
        }
        return name;
    }

    static String forEnvironment(String name, Value place) {
        if (name.isEmpty() || endOfName(name, 0) < name.length()) {
            throw place.error(Spelling.quote(name)
                    + " cannot name a shell variable; use A-Z, a-z, digits and _, and do not start with a digit");
        }
        if (FARFLOW.contains(name) || name.startsWith("__farflow")) {
            throw place.error("the name " + name + " is reserved, since Farflow sets it for each task; choose another");
        }
        if (SET_BY_BASH.contains(name) || name.startsWith("BASH_")) {
            throw place.error("the name " + name + " belongs to the shell; choose another");
        }
        return name;
    }

    /** Whether {@link #forShell} would take a name that is spelt well. */
    static boolean isFree(String name) {
        return !isPredefined(name)
                && Stream.of("LC_", "COMP_", "BASH_", "__farflow").noneMatch(name::startsWith);
    }

    /** Whether Farflow or the shell gives this name a meaning. */
    static boolean isPredefined(String name) {
        return FARFLOW.contains(name) || SET_BY_BASH.contains(name) || READ_BY_BASH.contains(name);
    }

    /** Where the longest name that begins at {@code start} ends. */
    static int endOfName(String text, int start) {
        int end = start;
        while (end < text.length() && isNamePart(text.charAt(end), end == start)) {
            end++;
        }
        return end;
    }

    private static boolean isNamePart(char c, boolean first) {
        return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (!first && c >= '0' && c <= '9');
    }

    private static Set<String> words(String text) {
        return Set.of(text.split(" "));
    }
}
