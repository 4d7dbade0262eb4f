package dev.farflow.internal.provider;

/**
 * How a coordinator that is itself at a site, and so lacks the user's SSH keys, uses one remote site.
 *
 * @param own the coordinator is on this site's login host, and can start a gateway there. At any other site it must
 *     make do with the one that was started from home
 * @param javaFolder where the site has Java, if that was sent from home
 */
public record KeylessAccess(boolean own, AgentLauncher.Gateway gateway, String javaFolder) {}
