package dev.farflow.internal.workflow;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the variables that a command takes from the environment of whoever runs the workflow. */
final class InheritedVariables {
    /**
     * Variables that are never inherited: they describe one machine, login or batch job, and would be wrong elsewhere.
     */
    private static final Set<String> HOSTS_OWN = Set.of("""
            PATH HOME TMPDIR TMP TEMP TEMPDIR USER USERNAME LOGNAME UID EUID SHELL HOST HOSTNAME HOSTTYPE OSTYPE \
            MACHTYPE PWD OLDPWD SHLVL _ IFS PS1 PS2 PS4 PROMPT_COMMAND ENV CDPATH TMOUT SHELLOPTS BASHOPTS LANG \
            LANGUAGE TERM COLORTERM COLUMNS LINES DISPLAY XAUTHORITY MAIL EDITOR VISUAL PAGER TMUX STY \
            LD_LIBRARY_PATH LD_PRELOAD LD_RUN_PATH LIBRARY_PATH CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH \
            PKG_CONFIG_PATH CMAKE_PREFIX_PATH MANPATH INFOPATH PYTHONPATH PYTHONHOME PERL5LIB RUBYLIB GEM_HOME \
            GEM_PATH CLASSPATH JAVA_HOME NODE_PATH GOPATH GOROOT R_HOME R_LIBS R_LIBS_USER R_LIBS_SITE VIRTUAL_ENV \
            CONDA_PREFIX CONDA_DEFAULT_ENV CONDA_EXE CONDA_PYTHON_EXE CONDA_SHLVL MAMBA_EXE MAMBA_ROOT_PREFIX \
            MODULEPATH MODULESHOME LOADEDMODULES CUDA_HOME CUDA_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES KRB5CCNAME \
            DBUS_SESSION_BUS_ADDRESS SSH_AUTH_SOCK SSH_AGENT_PID SSH_CLIENT SSH_CONNECTION SSH_TTY \
            http_proxy https_proxy ftp_proxy all_proxy no_proxy HTTP_PROXY HTTPS_PROXY FTP_PROXY ALL_PROXY NO_PROXY \
            NSLOTS MAKELEVEL FARFLOW_TOKEN FARFLOW_JAVA_OPTS FARFLOW_CLASSPATH""".split(" "));

    private static final List<String> HOSTS_PREFIXES =
            List.of("LC_", "XDG_", "BASH_", "LMOD_", "SLURM_", "PBS_", "LSB_", "SGE_", "FARFLOW_USER_");

    /** Farflow sets these for each task. */
    private static final Set<String> TASKS_OWN = Set.of("input", "inputs", "inputs_file", "output", "outputs", "cores");

    /**
     * A reference to a variable in Bash or another language: $X, os.environ["X"], ENV.fetch('X'), $ENV{X} and so on.
     */
    private static final Pattern REFERENCE = Pattern.compile("(?:\\$(?:\\{[#!]?)?"
            + "(?!ENV[{.])|\\b(?:printenv|export)\\s+|\\[ -v "
            + "|\\b(?:ENV|ENVIRON|environ|[gG]etenv|process\\.env)(?:\\.get|\\.fetch)?[\\[({.][\\\\'\"\\s]*+)"
            + "([A-Za-z_]\\w*+)");

    /** Each reference but {@code $X} has one of these words. */
    private static final List<String> REFERENCE_WORDS = List.of("env", "ENV", "export", "[ -v ");

    /** All that is left of a reference in a text without those words. It is many times quicker to search for. */
    private static final Pattern DOLLAR_REFERENCE = Pattern.compile("\\$(?:\\{[#!]?)?([A-Za-z_]\\w*+)");

    /** Bash's {@code ((...))}, in which variables need no dollar sign. */
    private static final Pattern ARITHMETIC = Pattern.compile("\\(\\((.{1,200}?)\\)\\)");

    private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w*");
    private static final Pattern UNSET_AT_THE_START = Pattern.compile("\\A\\s*unset ([^;\\n]*)");

    private InheritedVariables() {}

    /** The environment's variables that the text refers to, except those that the command sets itself. */
    static Map<String, String> find(String text, Command command, Map<String, String> environment) {
        Set<String> names = new HashSet<>();
        boolean hasWords = false;
        for (String word : REFERENCE_WORDS) {
            hasWords |= text.contains(word);
        }
        if (hasWords || text.contains("$")) {
            Matcher reference = (hasWords ? REFERENCE : DOLLAR_REFERENCE).matcher(text);
            while (reference.find()) {
                names.add(reference.group(1));
            }
        }
        if (text.contains("((")) {
            ARITHMETIC.matcher(text).results().forEach(sum -> names.addAll(namesIn(sum.group(1))));
        }
        if (command.script().contains("unset ")) {
            Matcher unset = UNSET_AT_THE_START.matcher(command.script());
            if (unset.lookingAt()) {
                names.removeAll(namesIn(unset.group(1)));
            }
        }
        Map<String, String> values = new TreeMap<>();
        for (String name : names) {
            if (TASKS_OWN.contains(name)
                    || isHostsOwn(name)
                    || command.variables().containsKey(name)
                    || command.environment().containsKey(name)) {
                continue;
            }
            // The launcher passes some of the user's variables to the JVM under this prefix.
            String value = environment.getOrDefault("FARFLOW_USER_" + name, environment.get(name));
            if (value != null) {
                values.put(name, value);
            }
        }
        return values;
    }

    private static List<String> namesIn(String text) {
        return NAME.matcher(text).results().map(name -> name.group()).toList();
    }

    private static boolean isHostsOwn(String name) {
        return HOSTS_OWN.contains(name) || HOSTS_PREFIXES.stream().anyMatch(name::startsWith);
    }
}
