package dev.farflow.internal.provider;

import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.SiteStorage;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Prepares a site's login host for a coordinator. */
public final class CoordinatorInstaller {
    /** The script in the coordinator's folder that runs the main class there. */
    public static final String LAUNCHER = "relay";

    /** One class from each jar that a coordinator needs beyond an agent's. */
    private static final List<String> LIBRARIES = List.of(
            CoordinatorInstaller.class.getName(),
            Workflow.class.getName(),
            Platform.class.getName(),
            "org.sqlite.JDBC",
            "org.slf4j.Logger");

    /** Likewise for reading a workflow and its sheets. */
    private static final List<String> READERS_LIBRARIES = List.of(
            "com.fasterxml.jackson.core.JsonFactory",
            "org.snakeyaml.engine.v2.api.LoadSettings",
            "org.apache.commons.csv.CSVFormat",
            "org.apache.commons.io.IOUtils",
            "org.apache.commons.codec.binary.Base64");

    private CoordinatorInstaller() {}

    /**
     * Sends the jars, and makes a private folder with the launcher. Whatever earlier coordinators of the state folder
     * have left there is removed.
     *
     * @param grows the coordinator will read the workflow again
     * @return the folder, relative to the home directory
     */
    public static String install(
            AgentLauncher launcher, Platform platform, Class<?> main, long heapMegabytes, boolean grows)
            throws IOException {
        launcher.login.run(outlastLogout(), InputStream.nullInputStream());
        Set<String> libraries = new LinkedHashSet<>(LIBRARIES);
        libraries.addAll(grows ? READERS_LIBRARIES : List.of());
        for (Site site : platform.sites()) {
            libraries.addAll(site.remote() ? SiteStorage.libraries(site) : Set.of());
        }
        AgentJars jars = new AgentJars(libraries);
        jars.install(launcher.login);
        String folder = AgentJars.CACHE + "/coordinators/" + launcher.config.owner() + "/"
                + launcher.config.epoch().getNumber();
        new RemoteScript()
                .set("folder", folder)
                .set("launcher", launcher.javaScript(jars, main, heapMegabytes, folder + "/" + LAUNCHER))
                .add("set -e; cd; umask 077; rm -rf \"${folder%/*}\"; mkdir -p \"$folder\"")
                .add("echo \"$launcher\" >\"$folder/" + LAUNCHER + "\"")
                .runOn(launcher.login);
        return folder;
    }

    /** Removes what coordinators at this site or at others have left here, if home took over from them. */
    public static void removeLeftovers(AgentLauncher launcher, String scratch) throws IOException {
        String owner = launcher.config.owner();
        new RemoteScript()
                .set("owner", owner)
                .set("sent", sentFolder(scratch, owner))
                .add("cd && rm -rf " + AgentJars.CACHE + "/{coordinators,executions}/\"$owner\" \"$sent\"")
                .runOn(launcher.login);
    }

    /** Where the files go that a coordinator is sent. It is relative to the home directory if the login host has no scratch. */
    public static Path sentFolder(String scratch, String owner) {
        return Path.of(scratch.isEmpty() ? AgentJars.CACHE + "/stores" : scratch, owner, ".sent");
    }

    /** Bash that prints the words which start a process so that it outlasts the user's logins, or fails if none can. */
    public static String outlastLogout() {
        return new RemoteScript().include("logout.sh").add("""
                ends_at_logout || exit 0
                lingers || { echo "systemd on $HOSTNAME would end the run at logout (KillUserProcesses); run 'loginctl enable-linger' there" >&2; exit 1; }
                echo systemd-run --user --scope --quiet""").toString();
    }
}
