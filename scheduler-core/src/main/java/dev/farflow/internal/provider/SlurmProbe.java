package dev.farflow.internal.provider;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import dev.farflow.internal.site.Shape;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.site.SlurmTime;
import dev.farflow.internal.ssh.Login;
import dev.farflow.internal.unit.Units;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** Asks Slurm what a site's partitions offer, and whether its jobs could ever start. It submits none. */
final class SlurmProbe {
    /** The nodes of one kind in one partition. A time of zero is no limit. */
    private record Offer(
            String partition,
            boolean isDefault,
            int cpus,
            long memoryBytes,
            Duration defaultTime,
            Duration mostTime,
            boolean isUp) {}

    private final Site site;
    private final Login login;
    private final Map<String, List<Offer>> offers = new HashMap<>();
    private String usersPartition = "";
    private String usersTime = "";

    SlurmProbe(Site site, Login login) {
        this.site = site;
        this.login = login;
    }

    private RemoteScript script() {
        return RemoteScript.afterSetup(site).include("slurm.sh");
    }

    /** What the shape's partitions have. Empty if Slurm does not answer now, or hides its nodes. */
    private List<Offer> offersFor(Shape shape) throws IOException {
        SlurmOptions options = new SlurmOptions(shape);
        if (!offers.containsKey(options.cluster())) {
            List<String> lines = script().add(
                            "echo \"${SBATCH_PARTITION:-}\"; echo \"${SBATCH_TIMELIMIT:-}\"; farflow_partitions "
                                    + options.cluster() + " || true")
                    .runOn(login)
                    .lines()
                    .toList();
            usersPartition = lines.get(0);
            usersTime = lines.get(1);
            offers.put(
                    options.cluster(),
                    lines.stream()
                            .map(Splitter.on('|')::splitToList)
                            .filter(fields ->
                                    fields.size() == 7 && fields.get(0).equals("partition"))
                            .flatMap(SlurmProbe::offer)
                            .toList());
        }
        List<String> named = Splitter.on(',')
                .omitEmptyStrings()
                .splitToList(options.partition().orElse(usersPartition));
        List<Offer> all = requireNonNull(offers.get(options.cluster()));
        return all.stream()
                .filter(offer -> named.isEmpty() ? offer.isDefault() : named.contains(offer.partition()))
                .toList();
    }

    private static Stream<Offer> offer(List<String> fields) {
        Integer cpus = Ints.tryParse(fields.get(2).replace("+", ""));
        Long megabytes = Longs.tryParse(fields.get(3).replace("+", ""));
        Duration most = SlurmTime.parse(fields.get(5)).orElse(Duration.ZERO);
        return cpus == null || megabytes == null || cpus == 0
                ? Stream.empty()
                : Stream.of(new Offer(
                        fields.get(1).replace("*", ""),
                        fields.get(1).endsWith("*"),
                        cpus,
                        megabytes << 20,
                        SlurmTime.parse(fields.get(4)).orElse(most),
                        most,
                        fields.get(6).matches("idle|mix|alloc|comp")));
    }

    /** The slots are those of the partition's smallest node, and the time is what a job gets that asks for none. */
    Shape fillIn(Shape shape) throws IOException {
        if (shape.slotsGiven() && shape.time() != null) {
            return shape;
        }
        List<Offer> there = offersFor(shape);
        Shape sized = shape;
        if (!shape.slotsGiven()) {
            if (there.isEmpty()) {
                refuseIfImpossible(shape);
                throw new IOException(
                        "sinfo does not say how many CPUs the partition's nodes have; give the site's slots");
            }
            sized = shape.withCapacity(
                    there.stream().mapToInt(Offer::cpus).min().orElseThrow(),
                    shape.size().memoryBytes());
        }
        return sized.withDefaultTime(SlurmTime.parse(usersTime)
                .filter(time -> !time.isZero())
                .or(() -> there.stream()
                        .map(Offer::defaultTime)
                        .filter(time -> !time.isZero())
                        .min(Comparator.naturalOrder()))
                .orElse(null));
    }

    /**
     * The memory to ask for where the sites file gives none: the slots' share of a node, or more if a task needs it
     * and some node has it. Empty to leave it to Slurm.
     */
    OptionalLong memoryFor(Shape shape, long largestTask) throws IOException {
        if (new SlurmOptions(shape).argsAskForMemory()) {
            return OptionalLong.empty();
        }
        int slots = shape.size().cores();
        // A cluster that does not count memory leaves each node's at Slurm's default of 1 MB.
        List<Offer> there =
                offersFor(shape).stream().filter(offer -> offer.cpus() >= slots).toList();
        long most = there.stream().mapToLong(Offer::memoryBytes).max().orElse(Long.MAX_VALUE);
        long share = there.stream()
                .mapToLong(offer -> ((offer.memoryBytes() >> 20) * slots / offer.cpus()) << 20)
                .min()
                .orElse(0);
        if (most <= 1 << 20) {
            return OptionalLong.empty();
        }
        // Part of what sinfo shows may be reserved for the system.
        for (double part : new double[] {1, 0.95, 0.85}) {
            long bytes = (long) (part * (double) share);
            if (bytes > largestTask && trial(shape.withCapacity(slots, bytes)).isEmpty()) {
                return OptionalLong.of(bytes);
            }
        }
        return OptionalLong.of(Math.min(most, largestTask));
    }

    /** Why sbatch would not take the job. Empty if it would. */
    private String trial(Shape shape) throws IOException {
        return script().add("said=$(sbatch " + new SlurmOptions(shape).sbatch()
                        + " --test-only --wrap=true 2>&1) || echo \"${said:-sbatch failed}\"")
                .runOn(login)
                .replace("sbatch: error: ", "")
                .strip()
                .replace('\n', ' ');
    }

    /** A trial leaves out the nodes that are down or drained, for which a real job would wait. */
    private boolean mayFitANodeThatIsAway(Shape shape, String error) throws IOException {
        return error.contains("node configuration is not available")
                && offersFor(shape).stream()
                        .anyMatch(offer -> !offer.isUp()
                                && offer.cpus() >= shape.size().cores()
                                && (!shape.hasMemory()
                                        || offer.memoryBytes() >= shape.size().memoryBytes()));
    }

    /** Passes a job that only a limit on the number of jobs, or a passing fault, holds back now. */
    void refuseIfImpossible(Shape shape) throws IOException {
        SlurmOptions options = new SlurmOptions(shape);
        String error = trial(shape);
        if (!error.isEmpty() && !SlurmReplies.isPassing(error) && !mayFitANodeThatIsAway(shape, error)) {
            throw refusal(
                    error.contains("nvalid partition")
                            ? "it has no partition '" + options.partition().orElse("") + "'" + partitions(shape)
                            : error + "; it was asked for " + options.sbatch().replace("'", ""));
        }
        // By default sbatch takes such a job, and leaves it pending. Only a QOS can lift the partition's limit.
        Duration time = shape.time();
        List<Offer> there =
                time == null || options.job().option("--qos", "-q").isPresent() ? List.of() : offersFor(shape);
        if (time != null
                && !there.isEmpty()
                && there.stream()
                        .allMatch(offer ->
                                !offer.mostTime().isZero() && offer.mostTime().compareTo(time) < 0)) {
            throw refusal("its time of " + Units.formatSeconds(shape.timeLimitSeconds()) + " is more than the "
                    + Units.formatSeconds((double) there.get(0).mostTime().toSeconds()) + " that partition "
                    + there.get(0).partition() + " allows (PartitionTimeLimit)");
        }
    }

    private String partitions(Shape shape) throws IOException {
        offersFor(shape);
        List<String> names = requireNonNull(offers.get(new SlurmOptions(shape).cluster())).stream()
                .map(Offer::partition)
                .distinct()
                .toList();
        return names.isEmpty() ? "" : ", but " + String.join(", ", names);
    }

    private BadInputException refusal(String cause) {
        return new BadInputException(
                site.location(), "Slurm can never start a job of site " + site.name() + ": " + cause);
    }
}
