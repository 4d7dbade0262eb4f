package dev.farflow.internal.site;

import java.time.Duration;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a time limit as {@code sbatch --time} does. */
public final class SlurmTime {
    private static final Pattern UNLIMITED = Pattern.compile("(?i)unlimited|infinite|-1");
    private static final Pattern FIELDS = Pattern.compile("(?:(\\d{1,5})-)?(\\d{1,7})(?::(\\d{1,7}))?(?::(\\d{1,7}))?");

    private SlurmTime() {}

    /** Returns zero for no limit, and empty if the text is in none of sbatch's forms. */
    public static Optional<Duration> parse(String text) {
        if (UNLIMITED.matcher(text.strip()).matches()) {
            return Optional.of(Duration.ZERO);
        }
        Matcher time = FIELDS.matcher(text.strip());
        if (!time.matches()) {
            return Optional.empty();
        }
        // 30 and 30:00 start with minutes; 1-12, 1-12:30 and 12:30:00 count hours.
        boolean hasHours = time.group(1) != null || time.group(4) != null;
        return Optional.of(
                hasHours
                        ? Duration.ofDays(field(time, 1))
                                .plusHours(field(time, 2))
                                .plusMinutes(field(time, 3))
                                .plusSeconds(field(time, 4))
                        : Duration.ofMinutes(field(time, 2)).plusSeconds(field(time, 3)));
    }

    private static long field(Matcher time, int group) {
        return time.group(group) == null ? 0 : Long.parseLong(time.group(group));
    }
}
