package dev.farflow.internal.plan;

import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Shape;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.unit.Units;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Demand;
import dev.farflow.internal.workflow.Software;
import dev.farflow.internal.workflow.Task;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the sites at which a task may run, or says why there is none. */
final class Eligibility {
    private final Platform platform;
    private final boolean hasTimeLimits;
    private final Map<Demand, Long> fittingSites = new HashMap<>();
    private final Map<Software, Long> providingSites = new HashMap<>();

    Eligibility(Platform platform) {
        this.platform = platform;
        hasTimeLimits = platform.sites().stream()
                .flatMap(site -> site.shapes().stream())
                .anyMatch(shape -> Double.isFinite(shape.timeLimitSeconds()));
    }

    long sitesFor(Task task) {
        long named = namedSites(task);
        long fitting = named & fittingSites.computeIfAbsent(task.demand(), demand -> where(site -> site.fits(demand)));
        if (fitting == 0) {
            throw fitsNoNode(task, named);
        }
        long inTime = hasTimeLimits && task.estimate().seconds().isPresent()
                ? SiteSets.filter(
                        fitting,
                        site -> task.estimate().seconds().orElseThrow() <= longestTask(platform.site(site), task))
                : fitting;
        if (inTime == 0) {
            throw fitsNoJob(task, fitting);
        }
        long providing = task.command().software().isEmpty()
                ? inTime
                : inTime
                        & providingSites.computeIfAbsent(
                                task.command().software(),
                                software -> where(site -> lack(site, software).isEmpty()));
        if (providing == 0) {
            throw lacksSoftware(task, inTime);
        }
        return providing;
    }

    private long where(Predicate<Site> test) {
        return SiteSets.filter(SiteSets.all(platform.sites().size()), site -> test.test(platform.site(site)));
    }

    private long namedSites(Task task) {
        long sites =
                task.policy().sites().isEmpty() ? SiteSets.all(platform.sites().size()) : 0;
        for (String name : task.policy().sites()) {
            Site site = name.equals("home") && platform.findSite(name).isEmpty()
                    ? platform.site(platform.home())
                    : platform.findSite(name).orElseThrow(() -> unknownSite(task, name));
            if (task.policy().sites().equals(List.of("home")) && !site.fits(Demand.ONE_CORE)) {
                throw new BadInputException(
                        task.location(),
                        "task " + task.id() + " must run at home, as a LOCAL rule does, and this machine has no slots;"
                                + " add a local site to the sites file");
            }
            sites |= SiteSets.only(site.index());
        }
        return sites;
    }

    /** In seconds at speed 1: what the longest job that fits the task allows. */
    private static double longestTask(Site site, Task task) {
        return site.speed()
                * site.shapes().stream()
                        .filter(shape -> task.demand().fitsIn(shape.size()))
                        .mapToDouble(Shape::timeLimitSeconds)
                        .max()
                        .orElse(0);
    }

    private static Optional<String> lack(Site site, Software software) {
        return site.software().lacks(site.toProvide(software));
    }

    private Stream<Site> sitesIn(long set) {
        return platform.sites().stream().filter(site -> SiteSets.contains(set, site.index()));
    }

    private BadInputException unknownSite(Task task, String pin) {
        List<String> names = platform.sites().stream().map(Site::name).toList();
        return new BadInputException(
                task.location(),
                "task " + task.id() + " is pinned to the unknown site " + Spelling.quote(pin)
                        + Spelling.suggest(pin, names));
    }

    private BadInputException fitsNoNode(Task task, long among) {
        Demand demand = task.demand();
        Node largest = sitesIn(among)
                .flatMap(site -> site.shapes().stream())
                .map(shape -> shape.nodes().get(0))
                .max(Comparator.comparingDouble(node -> coverage(node, demand)))
                .orElseThrow();
        List<String> pins = task.policy().sites();
        if (!pins.isEmpty()) {
            return new BadInputException(
                    task.location(),
                    "task " + task.id() + " is pinned to site " + String.join(" or ", pins) + " and needs "
                            + describe(demand) + ", but a node there offers " + describeOffer(largest, demand)
                            + "; ask for less, or pin it to another site");
        }
        Site site = platform.site(largest.site());
        boolean slotsAreAGuess = site.remote() && !site.shapeOf(largest).slotsGiven() && largest.slots() == 1;
        return new BadInputException(
                task.location(),
                "task " + task.id() + " fits no node: it needs " + describe(demand) + ", and the largest, at site "
                        + site.name() + ", offers " + describeOffer(largest, demand)
                        + (slotsAreAGuess
                                ? "; give that site's slots, which only a run can ask it for"
                                : "; ask for less, or give a site larger nodes"));
    }

    private BadInputException fitsNoJob(Task task, long among) {
        Site best = sitesIn(among)
                .max(Comparator.comparingDouble(site -> longestTask(site, task)))
                .orElseThrow();
        return new BadInputException(
                task.location(),
                "task " + task.id() + " fits no job: it is estimated to take "
                        + Units.formatSeconds(task.estimate().seconds().orElseThrow() / best.speed()) + " at site "
                        + best.name() + ", where the time limit of its jobs is "
                        + Units.formatSeconds(longestTask(best, task) / best.speed())
                        + "; give the jobs more time, or correct the estimate");
    }

    private BadInputException lacksSoftware(Task task, long among) {
        Site first = platform.site(SiteSets.first(among));
        return new BadInputException(
                task.location(),
                "task " + task.id() + " needs "
                        + lack(first, task.command().software()).orElseThrow() + ", which site " + first.name()
                        + " lacks" + (SiteSets.rest(among) == 0 ? "" : ", and no other site can run it either")
                        + "; install it there, or put it on the PATH in the site's setup");
    }

    /** How close a node comes to fitting the demand: the fraction of each need that it meets, summed. */
    private static double coverage(Node node, Demand demand) {
        double sum = fraction(node.slots(), demand.cores()) + fraction(node.memoryBytes(), demand.memoryBytes());
        for (Map.Entry<String, Long> need : demand.resources().entrySet()) {
            sum += fraction(node.resources().getOrDefault(need.getKey(), 0L), need.getValue());
        }
        return sum;
    }

    private static double fraction(long offered, long needed) {
        return offered >= needed ? 1 : (double) offered / needed;
    }

    /** Describes what a node offers, listing only the resources that the demand asks for. */
    private static String describeOffer(Node node, Demand demand) {
        Map<String, Long> resources = new HashMap<>();
        demand.resources()
                .keySet()
                .forEach(name -> resources.put(name, node.resources().getOrDefault(name, 0L)));
        return describe(new Demand(node.slots(), demand.memoryBytes() > 0 ? node.memoryBytes() : 0, resources));
    }

    private static String describe(Demand demand) {
        StringJoiner parts = new StringJoiner(", ");
        parts.add(demand.cores() + (demand.cores() == 1 ? " core" : " cores"));
        if (demand.memoryBytes() > 0) {
            parts.add(Units.formatBytes(demand.memoryBytes()) + " of memory");
        }
        new TreeMap<>(demand.resources()).forEach((name, amount) -> parts.add(amount + " " + name));
        return parts.toString();
    }
}
