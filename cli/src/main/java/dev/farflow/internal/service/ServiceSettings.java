package dev.farflow.internal.service;

import dev.farflow.internal.site.Platform;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What the service is started with.
 *
 * @param port 0 for any free one
 * @param platform the sites for requests that give none
 * @param tokenFile null for the environment's token, or else the one kept in the root
 */
public record ServiceSettings(
        Path root, int port, Platform platform, @Nullable Path tokenFile, int maxRequestBytes, int maxRuns) {}
