package dev.farflow.internal.coordinator;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.core.outcome.Remark;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.workflow.Software;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Lets tasks whose container is only a hint run without it at a site that cannot get the image. Any thread may use it. */
final class HintedContainers {
    private record Missing(int site, Software software) {}

    private final Remarks remarks;
    private final Set<Missing> missing = ConcurrentHashMap.newKeySet();

    HintedContainers(Remarks remarks) {
        this.remarks = remarks;
    }

    /** What of a task's software the site is to provide. */
    Software toProvide(Site site, Software wanted) {
        Software software = site.toProvide(wanted);
        if (wanted.mayDoWithoutContainer()
                && software.isEmpty()
                && site.software().lacks(wanted).isPresent()) {
            remark(site, wanted, "the site has no container runtime");
        }
        return missing.contains(new Missing(site.index(), software)) ? software.withoutContainer() : software;
    }

    /** Takes the failure of an installation, which is empty after a success, and returns what is left of it. */
    String installed(Site site, Software software, String failure) {
        if (failure.isEmpty() || !software.mayDoWithoutContainer()) {
            return failure;
        }
        missing.add(new Missing(site.index(), software));
        remark(site, software, "it could not be pulled");
        return "";
    }

    private void remark(Site site, Software software, String reason) {
        String image = requireNonNull(software.container()).name();
        remarks.add(
                Remark.Kind.HINT_NOT_MET,
                image + " at " + site.name(),
                "tasks at site " + site.name() + " ran without the image " + image + ", which is a hint, since "
                        + reason);
    }
}
