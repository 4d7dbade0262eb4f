package dev.farflow.internal.provider;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import dev.farflow.internal.sandbox.BashEnvironment;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** Finds {@code module} for a local site, when {@code farflow} was started without it, as from cron or from zsh. */
final class LoginModules {
    private LoginModules() {}

    /**
     * Adds the login profile's {@code module} function and variables, without changing a variable that is set. The
     * profile is read only if it may be needed or {@code MODULEPATH} is set.
     */
    static Map<String, String> addTo(Map<String, String> environment, boolean mayBeNeeded) throws IOException {
        if (environment.containsKey("BASH_FUNC_module%%") || (!mayBeNeeded && !environment.containsKey("MODULEPATH"))) {
            return environment;
        }
        RemoteScript script =
                new RemoteScript().include("module.sh").add("declare -F module >/dev/null && command env -0");
        Process bash = new BashEnvironment(environment)
                .bash(script.toString())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        Map<String, String> extended = new HashMap<>(Splitter.on('\0')
                .omitEmptyStrings()
                .withKeyValueSeparator(Splitter.on('=').limit(2))
                .split(new String(bash.getInputStream().readAllBytes(), UTF_8)));
        extended.putAll(environment);
        return extended;
    }
}
