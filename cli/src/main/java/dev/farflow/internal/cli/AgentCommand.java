package dev.farflow.internal.cli;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.runtime.AgentMain;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import picocli.CommandLine;

@CommandLine.Command(
        name = "agent",
        description = "Joins a run as a node of a site whose agents you start yourself, until the run ends.")
final class AgentCommand implements Subcommand {
    @CommandLine.Parameters(paramLabel = "TICKET", description = "The file that the run names; - is standard input.")
    Path file;

    @CommandLine.Option(
            names = "--node",
            paramLabel = "N",
            description = "Which of the site's nodes to be (default: 1).")
    int node = 1;

    @Override
    public int execute(Invocation invocation) throws IOException, InterruptedException {
        Rpc.AgentConfig config = read(invocation);
        int count = config.getNodesCount() - (config.getLoginNode() ? 1 : 0);
        if (node < 1 || node > count) {
            throw new BadInputException("--node must be from 1 to " + count + ", the site's number of nodes");
        }
        invocation.console().error("joining as " + config.getNodes(node - 1));
        AgentMain.serveAsNode(config, node);
        return Main.SUCCEEDED;
    }

    private Rpc.AgentConfig read(Invocation invocation) throws IOException {
        BadInputException wrong = new BadInputException(
                file + " is not a ticket; a run on a site with launch: manual says where its ticket is");
        try {
            Rpc.AgentConfig config = Rpc.AgentConfig.parseFrom(
                    file.toString().equals("-")
                            ? System.in.readAllBytes()
                            : Files.readAllBytes(invocation.resolve(file)));
            if (!config.hasGateway() || !config.getExitScript().isEmpty()) {
                throw wrong;
            }
            return config;
        } catch (InvalidProtocolBufferException e) {
            throw wrong;
        } catch (NoSuchFileException e) {
            throw new BadInputException(file + " does not exist; a ticket lasts only as long as its run");
        }
    }
}
