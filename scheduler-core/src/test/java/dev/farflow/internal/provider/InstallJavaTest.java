package dev.farflow.internal.provider;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.hash.Hashing;
import dev.farflow.internal.ssh.Login;
import dev.farflow.internal.ssh.Logins;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InstallJavaTest {
    @Test
    void aRuntimeThatArrivesChangedIsNotInstalled(@TempDir Path folder) throws IOException {
        try (Login here = Logins.local()) {
            RemoteScript script = new RemoteScript()
                    .set("target", folder.resolve("java"))
                    .set("digest", Hashing.sha256().hashString("sent", UTF_8))
                    .include("install-java.sh");

            assertThatThrownBy(() -> script.runOn(here, new ByteArrayInputStream("arrived".getBytes(UTF_8))))
                    .hasMessageContaining("another digest");
        }
        assertThat(folder).isEmptyDirectory();
    }
}
