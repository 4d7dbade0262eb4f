package dev.farflow.internal.facade;

import dev.farflow.api.Sites;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import java.util.List;

public record SiteList(Platform platform) implements Sites {
    @Override
    public List<String> names() {
        return platform.sites().stream().map(Site::name).toList();
    }
}
