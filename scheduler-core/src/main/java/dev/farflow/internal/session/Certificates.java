package dev.farflow.internal.session;

import com.google.protobuf.ByteString;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.rpc.TlsChannels;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** Makes keys with self-signed certificates. Only this class needs Bouncy Castle, which no site is sent. */
final class Certificates {
    /**
     * Certificates do not expire. Each is trusted only by being handed over, so a site's wrong clock must not matter.
     */
    private static final Instant NEVER = Instant.parse("9999-01-01T00:00:00Z");

    private Certificates() {}

    static Rpc.Identity generate(String name) throws IOException {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(256);
            KeyPair keys = generator.generateKeyPair();
            X500Name subject = new X500Name("CN=" + name);
            byte[] certificate = new JcaX509v3CertificateBuilder(
                            subject,
                            BigInteger.ONE,
                            Date.from(Instant.EPOCH),
                            Date.from(NEVER),
                            subject,
                            keys.getPublic())
                    .addExtension(
                            Extension.subjectAlternativeName,
                            false,
                            new GeneralNames(new GeneralName(GeneralName.dNSName, TlsChannels.CERTIFIED_NAME)))
                    .build(new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate()))
                    .getEncoded();
            return Rpc.Identity.newBuilder()
                    .setKey(pem("PRIVATE KEY", keys.getPrivate().getEncoded()))
                    .setCertificate(pem("CERTIFICATE", certificate))
                    .build();
        } catch (GeneralSecurityException | OperatorCreationException e) {
            throw new IOException("this Java cannot make a certificate: " + e.getMessage(), e);
        }
    }

    private static ByteString pem(String label, byte[] content) {
        return ByteString.copyFromUtf8("-----BEGIN " + label + "-----\n"
                + Base64.getMimeEncoder().encodeToString(content) + "\n-----END " + label + "-----\n");
    }
}
