package dev.farflow.internal.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.farflow.internal.content.Trees;
import dev.farflow.internal.protocol.Messages;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.transfer.EmulatedLink;
import dev.farflow.internal.transfer.Peers;
import io.grpc.Channel;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.inprocess.InProcessChannelBuilder;
import io.grpc.inprocess.InProcessServerBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An agent that fetches from its own service, which takes the same path as fetching from a peer. */
class TransferTest implements Peers, Agent.Listener {
    @TempDir
    Path folder;

    private final BlockingQueue<Wire.TransferEnded> ended = new LinkedBlockingQueue<>();
    private EmulatedLink link;
    private Agent agent;
    private Server server;
    private ManagedChannel channel;
    private Path original;
    private Wire.File file;

    @BeforeEach
    void offerAFile() throws IOException {
        agent = new Agent(
                new Agent.Settings(folder.resolve("store"), folder.resolve("logs"), System.getenv()), this, this);
        server = InProcessServerBuilder.forName(folder.toString())
                .addService(agent.replicaService())
                .build()
                .start();
        channel = InProcessChannelBuilder.forName(folder.toString()).build();
        original = Files.writeString(folder.resolve("original"), "content");
        file = Messages.file("data", Trees.identify(original));
        agent.carryOut(Wire.Order.newBuilder()
                .setOffer(Wire.Offer.newBuilder().setFile(file).setOriginal(original.toString()))
                .build());
    }

    @AfterEach
    void stop() {
        agent.close();
        channel.shutdownNow();
        server.shutdownNow();
    }

    private void fetch(Wire.File wanted, boolean fromOriginal) {
        agent.carryOut(Wire.Order.newBuilder()
                .setTransfer(Wire.Transfer.newBuilder()
                        .setId(1)
                        .setFile(wanted)
                        .setFromPeer(0)
                        .setPeersOriginal(fromOriginal))
                .build());
    }

    @Test
    void whatArrivesIsCountedAndKept() throws Exception {
        fetch(file, true);
        assertThat(ended.take().getReceivedBytes()).isEqualTo(7);

        fetch(file, false);
        assertThat(ended.take().getOutcome()).isEqualTo(Wire.TransferOutcome.VERIFIED);
    }

    @Test
    void aCopyWithTheWrongDigestIsCountedButNotKept() throws Exception {
        Files.writeString(original, "CONTENT");

        fetch(file, true);
        Wire.TransferEnded corrupt = ended.take();
        fetch(file, false);

        assertThat(corrupt.getOutcome()).isEqualTo(Wire.TransferOutcome.CORRUPT);
        assertThat(corrupt.getReceivedBytes()).isEqualTo(7);
        assertThat(ended.take().getOutcome()).isEqualTo(Wire.TransferOutcome.SOURCE_LACKS_IT);
    }

    @Test
    void aFileThatWasNotOfferedIsNotServed() throws Exception {
        fetch(file.toBuilder().setPath(original.toString()).build(), true);

        assertThat(ended.take().getOutcome()).isEqualTo(Wire.TransferOutcome.SOURCE_LACKS_IT);
    }

    @Test
    void aTransferCanBeStopped() throws Exception {
        link = new EmulatedLink(0.001, 0);

        fetch(file, true);
        agent.carryOut(Wire.Order.newBuilder().setStop(1).build());

        assertThat(ended.take().getOutcome()).isEqualTo(Wire.TransferOutcome.ABANDONED);
    }

    @Override
    public Channel channelTo(int node) {
        return channel;
    }

    @Override
    public Optional<EmulatedLink> linkFrom(int node) {
        return Optional.ofNullable(link);
    }

    @Override
    public void reported(Wire.Report report) {
        if (report.hasTransferEnded()) {
            ended.add(report.getTransferEnded());
        }
    }

    @Override
    public void crashed(Throwable cause) {
        throw new AssertionError(cause);
    }
}
