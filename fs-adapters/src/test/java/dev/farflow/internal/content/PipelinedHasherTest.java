package dev.farflow.internal.content;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PipelinedHasherTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 1, (1 << 20) - 1, 1 << 20, (1 << 20) + 1, 9_000_001})
    void givesThePlainSha256WhereverTheBatchesEnd(int size) {
        byte[] content = new byte[size];
        new Random(size).nextBytes(content);
        PipelinedHasher hasher = new PipelinedHasher();
        for (int start = 0; start < size; start += TreeReader.PIECE_BYTES) {
            hasher.put(Arrays.copyOfRange(content, start, Math.min(size, start + TreeReader.PIECE_BYTES)));
        }
        assertThat(hasher.hash()).isEqualTo(Hashing.sha256().hashBytes(content));
    }
}
