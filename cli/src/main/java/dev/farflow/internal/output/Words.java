package dev.farflow.internal.output;

import dev.farflow.internal.protocol.Wire;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Figures as they appear in a sentence. */
final class Words {
    private Words() {}

    static String count(long count, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
    }

    static String percent(double part, double whole) {
        return String.format(Locale.ROOT, "%.1f%%", whole == 0 ? 0 : 100 * part / whole);
    }

    /** The first few of a list, and how many more there are. */
    static <T> String abridged(List<T> items, int most, Function<T, String> show) {
        return items.stream().limit(most).map(show).collect(Collectors.joining(", "))
                + (items.size() > most ? " and " + (items.size() - most) + " more" : "");
    }

    static String moment(Instant instant) {
        return instant.truncatedTo(ChronoUnit.SECONDS).toString();
    }

    static String route(Wire.Route.Kind route) {
        return switch (route) {
            case LOGIN_HOSTS -> "login-hosts";
            case COORDINATOR -> "coordinator";
            case HOME_CONNECTION -> "home-connection";
            default -> "direct";
        };
    }
}
