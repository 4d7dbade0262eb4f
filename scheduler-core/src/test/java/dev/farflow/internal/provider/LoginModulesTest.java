package dev.farflow.internal.provider;

import static org.assertj.core.api.Assertions.assertThat;

import dev.farflow.internal.sandbox.BashEnvironment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoginModulesTest {
    @Test
    void theProfileSuppliesModuleAndOverridesNothing(@TempDir Path home) throws IOException {
        Files.writeString(home.resolve(".profile"), """
                echo Welcome; touch ~/read
                export APPS=/apps COLOUR=red
                module() { echo "$APPS/$2"; }
                """);

        Map<String, String> own =
                new HashMap<>(Map.of("HOME", home.toString(), "PATH", "/usr/bin:/bin", "COLOUR", "blue"));
        assertThat(LoginModules.addTo(own, false)).isEqualTo(own);
        assertThat(home.resolve("read")).doesNotExist();

        own.put("MODULEPATH", "/apps/modules");
        Process task = new BashEnvironment(LoginModules.addTo(own, false))
                .bash("module load java; echo $COLOUR")
                .start();

        assertThat(task.inputReader().lines()).containsExactly("/apps/java", "blue");
    }
}
