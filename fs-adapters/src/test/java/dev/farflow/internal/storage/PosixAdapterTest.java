package dev.farflow.internal.storage;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class PosixAdapterTest extends WritableAdapterContract {
    @TempDir
    Path remote;

    @Override
    FileSystemAdapter adapter() {
        return new PosixAdapter();
    }

    @Override
    Address at(String name) {
        return Address.parse(remote + "/own").resolve(name);
    }
}
