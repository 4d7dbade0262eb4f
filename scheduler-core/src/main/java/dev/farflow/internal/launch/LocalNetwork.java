package dev.farflow.internal.launch;

import dev.farflow.internal.site.Link;
import dev.farflow.internal.site.Network;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.transfer.EmulatedLink;
import dev.farflow.internal.transfer.Peers;
import io.grpc.BindableService;
import io.grpc.Channel;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.inprocess.InProcessChannelBuilder;
import io.grpc.inprocess.InProcessServerBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;

/** Connects this process's agents by gRPC's in-process transport, which opens no socket that another user could reach. */
final class LocalNetwork implements AutoCloseable {
    private final Network network;
    private final List<Node> nodes;
    private final IntFunction<BindableService> services;
    private final Map<Integer, ManagedChannel> channels = new HashMap<>();
    private final List<Server> servers = new ArrayList<>();
    private final Map<Network.Pair, EmulatedLink> links = new ConcurrentHashMap<>();

    LocalNetwork(Platform platform, IntFunction<BindableService> services) {
        this.network = platform.network();
        this.nodes = platform.nodes();
        this.services = services;
    }

    Peers peersOf(Node receiver) {
        return new Peers() {
            @Override
            public Channel channelTo(int node) {
                return connect(node);
            }

            @Override
            public Optional<EmulatedLink> linkFrom(int node) {
                int site = nodes.get(node).site();
                if (!network.emulate() || site == receiver.site()) {
                    return Optional.empty();
                }
                Link link = network.link(site, receiver.site());
                return Optional.of(links.computeIfAbsent(
                        new Network.Pair(site, receiver.site()),
                        pair -> new EmulatedLink(link.bytesPerSecond(), link.latencySeconds())));
            }
        };
    }

    /** On first use, so that a run on one node never loads gRPC. */
    private synchronized Channel connect(int node) {
        return channels.computeIfAbsent(node, unused -> {
            String name = InProcessServerBuilder.generateName();
            try {
                servers.add(InProcessServerBuilder.forName(name)
                        .addService(services.apply(node))
                        .build()
                        .start());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return InProcessChannelBuilder.forName(name).build();
        });
    }

    @Override
    public synchronized void close() {
        channels.values().forEach(ManagedChannel::shutdownNow);
        servers.forEach(Server::shutdownNow);
    }
}
