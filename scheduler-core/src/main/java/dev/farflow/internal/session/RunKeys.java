package dev.farflow.internal.session;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.rpc.ProcessNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes a run's keys: one for the coordinator, and one for each remote site. */
final class RunKeys {

    private static final Logger LOG = LoggerFactory.getLogger(RunKeys.class);

    private RunKeys() {}

    static Rpc.Keyring generate(List<Integer> sites) throws IOException {
        Rpc.Keyring.Builder keyring =
                Rpc.Keyring.newBuilder().setCoordinator(Certificates.generate(ProcessNames.COORDINATOR));
        for (int site : sites) {
            keyring.putSites(site, Certificates.generate(ProcessNames.gateway(site)));
        }
        return keyring.build();
    }

    /**
     * Returns the keys that a killed run left in the file, if the fingerprint matches. Otherwise it saves new ones
     * there.
     */
    static Rpc.Keyring resume(Path file, String fingerprint, List<Integer> sites) throws IOException {
        try {
            Rpc.Keyring kept = Rpc.Keyring.parseFrom(Files.readAllBytes(file));
            if (kept.getFingerprint().equals(fingerprint)) {
                return kept;
            }
            LOG.info("the sites' settings or the agent's jars have changed, so any surviving agents will be replaced");
        } catch (NoSuchFileException e) {
            LOG.debug("no earlier run has left its keys");
        } catch (InvalidProtocolBufferException e) {
            LOG.info("the keys file is damaged, so any surviving agents will be replaced");
        }
        Rpc.Keyring fresh =
                generate(sites).toBuilder().setFingerprint(fingerprint).build();
        // A temporary file is created with mode 600, so the keys are never readable by others.
        Path draft = Files.createTempFile(requireNonNull(file.getParent()), "keys", "");
        Files.move(
                Files.write(draft, fresh.toByteArray(), StandardOpenOption.SYNC), file, StandardCopyOption.ATOMIC_MOVE);
        return fresh;
    }

    /** One process's key, with everyone's certificate. */
    static Rpc.Credentials credentials(Rpc.Keyring keyring, Rpc.Identity own) {
        return Rpc.Credentials.newBuilder()
                .setOwn(own)
                .setCoordinator(keyring.getCoordinator().getCertificate())
                .putAllSites(Maps.transformValues(keyring.getSitesMap(), Rpc.Identity::getCertificate))
                .build();
    }
}
