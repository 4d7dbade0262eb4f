package dev.farflow.internal.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The secret that every request must send. Digests are compared, so timing does not reveal even its length. */
public final class BearerToken {
    private static final String VARIABLE = "FARFLOW_TOKEN";
    private static final String SCHEME = "Bearer ";
    private static final Pattern WELL_FORMED = Pattern.compile("\\p{Graph}{16,1024}");
    private static final Set<PosixFilePermission> OWNER_ONLY = PosixFilePermissions.fromString("rw-------");

    private final byte[] digest;
    private final String source;

    private BearerToken(String text, String source) {
        if (!WELL_FORMED.matcher(text.strip()).matches()) {
            throw new BadInputException("the token in " + source
                    + " must be 16 to 1024 ASCII characters with no space; remove it, and one is made");
        }
        this.digest = digest(text);
        this.source = source;
    }

    /** Reads the token from the chosen file, or else the environment, or else the usual file. A missing file is made. */
    static BearerToken find(@Nullable Path chosen, Path usual) throws IOException {
        String inherited = System.getenv(VARIABLE);
        if (chosen == null && inherited != null) {
            return new BearerToken(inherited, "the variable " + VARIABLE);
        }
        Path file = chosen == null ? usual : chosen;
        if (!Files.exists(file)) {

            Files.createFile(file, PosixFilePermissions.asFileAttribute(OWNER_ONLY));
            Files.writeString(file, randomText() + "\n");
        }
        if (!OWNER_ONLY.containsAll(Files.getPosixFilePermissions(file))) {
            throw new BadInputException(
                    "the token must be in a file that only its owner can read; run chmod 600 " + file);
        }
        return new BearerToken(Files.readString(file), file.toString());
    }

    public static String randomText() {
        byte[] random = new byte[32];
        new SecureRandom().nextBytes(random);
        return HexFormat.of().formatHex(random);
    }

    /** One that is kept nowhere, and so ends with the process. */
    public static BearerToken inMemory(String text) {
        return new BearerToken(text, "memory");
    }

    /** Given the header {@code Authorization}. */
    public boolean accepts(@Nullable String authorization) {
        return authorization != null
                && authorization.regionMatches(true, 0, SCHEME, 0, SCHEME.length())
                && is(authorization.substring(SCHEME.length()));
    }

    public boolean is(@Nullable String text) {
        return text != null && MessageDigest.isEqual(digest, digest(text));
    }

    /** The file or variable that holds the token, for messages. */
    String source() {
        return source;
    }

    private static byte[] digest(String token) {
        return Hashing.sha256().hashString(token.strip(), UTF_8).asBytes();
    }
}
