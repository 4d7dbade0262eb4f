package dev.farflow.internal.output;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.workflow.ShellText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * What to tell the user of a run that has been left to go on.
 *
 * @param site where its coordinator is; null for this machine
 * @param ended it was so brief that it is over
 * @param state its state folder, if later commands have to be given it
 */
public record DetachedSummary(
        Problem problem,
        @Nullable String site,
        boolean ended,
        @Nullable Path state) {
    public String text() {
        String option = state == null ? "" : " --state " + ShellText.quoted(state.toString());
        StringJoiner text = new StringJoiner("\n");
        text.add(problem.workflow().name()
                + (ended ? " has ended already" : " is under way")
                + (site == null
                        ? ", on this machine."
                        : ", with its coordinator at site " + site + ". It needs nothing more from this machine."));
        if (site != null && !ended) {
            limits().forEach(text::add);
        }
        text.add("  farflow attach" + option
                + (site == null ? "    follows it to its end" : "    follows it, and brings the results"));
        return text.add("  farflow status" + option + "    says how it stands")
                .add("  farflow cancel" + option + "    stops it")
                .toString();
    }

    private List<String> limits() {
        List<Site> sites = problem.platform().sites();
        List<String> others = sites.stream()
                .filter(other -> other.remote() && !other.name().equals(site))
                .map(Site::name)
                .toList();
        List<String> local = sites.stream()
                .filter(other -> !other.remote() && other.slots() > 0)
                .map(Site::name)
                .toList();
        List<String> lines = new ArrayList<>();
        if (!others.isEmpty()) {
            lines.add(
                    "It replaces jobs and nodes by itself. It has no SSH key, so it cannot restart Farflow on the login host of "
                            + String.join(" or ", others) + ".");
        }
        if (!local.isEmpty()) {
            lines.add("The slots of " + String.join(" and ", local) + ", on this machine, are not used.");
        }
        return lines;
    }

    public void writeJson(JsonGenerator json) throws IOException {
        json.writeStringField("status", "detached");
        json.writeStringField("site", site);
    }
}
