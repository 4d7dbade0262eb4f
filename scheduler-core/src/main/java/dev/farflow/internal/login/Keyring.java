package dev.farflow.internal.login;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.jcraft.jsch.AgentIdentityRepository;
import com.jcraft.jsch.AgentProxyException;
import com.jcraft.jsch.Identity;
import com.jcraft.jsch.JSch;
import com.jcraft.jsch.JSchException;
import com.jcraft.jsch.KeyPair;
import com.jcraft.jsch.SSHAgentConnector;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The keys offered to one host: those that the config names first, since a server allows only a few tries. */
final class Keyring {
    private final JSch jsch;
    private final List<String> offered = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();

    /** Gives the keys to the client. */
    Keyring(JSch jsch, HostSettings host) throws IOException {
        this.jsch = jsch;
        try {
            List<Identity> inAgent =
                    new ArrayList<>(host.agentSocket().map(this::keysInAgent).orElse(List.of()));
            for (Path file : host.identityFiles()) {
                String publicKey = publicKeyOf(file);
                Optional<Identity> unlocked = inAgent.stream()
                        .filter(key -> publicKey.contains(Base64.getEncoder().encodeToString(key.getPublicKeyBlob())))
                        .findFirst();
                if (unlocked.isPresent()) {
                    inAgent.remove(unlocked.get());
                    offerFromAgent(unlocked.get());
                } else if (Files.exists(file)) {
                    offerFile(file);
                }
            }
            if (!host.isOneOf("identitiesonly", "yes", "true")) {
                for (Identity key : inAgent) {
                    offerFromAgent(key);
                }
            }
        } catch (JSchException e) {
            throw new IOException("cannot use a key from ssh-agent: " + e.getMessage(), e);
        }
    }

    private List<Identity> keysInAgent(Path socket) {
        try {
            SSHAgentConnector agent = new SSHAgentConnector(socket);
            if (agent.isAvailable()) {
                return new AgentIdentityRepository(agent).getIdentities();
            }
            notes.add("No ssh-agent answers at " + socket + ".");
        } catch (AgentProxyException e) {
            notes.add("ssh-agent cannot be used: " + e.getMessage() + ".");
        }
        return List.of();
    }

    /** The config may name either half of a key. */
    private static String publicKeyOf(Path file) throws IOException {
        Path half = file.toString().endsWith(".pub") ? file : Path.of(file + ".pub");
        return Files.isReadable(half) ? Files.readString(half, ISO_8859_1) : "";
    }

    private void offerFromAgent(Identity key) throws JSchException {
        jsch.addIdentity(key, null);
        offered.add(key.getName() + " (in ssh-agent)");
    }

    private void offerFile(Path file) {
        try {
            if (KeyPair.load(jsch, file.toString()).isEncrypted()) {
                notes.add(file + " has a passphrase: run `ssh-add " + Bash.quote(file.toString()) + "` first.");
            } else {
                String certificate = file + "-cert.pub";
                if (Files.exists(Path.of(certificate))) {
                    jsch.addIdentity(file.toString(), certificate, null);
                    offered.add(certificate);
                }
                jsch.addIdentity(file.toString());
                offered.add(file.toString());
            }
        } catch (JSchException e) {
            notes.add(file + " cannot be read as a private key.");
        }
    }

    /** What was tried and what was left out, for the message of a failed login. */
    String account() {
        String tried = offered.isEmpty()
                ? "There was no key to try: name one with IdentityFile in the ssh config."
                : "Keys tried: " + String.join(", ", offered) + ".";
        return Stream.concat(Stream.of(tried), notes.stream()).collect(Collectors.joining(" "));
    }
}
