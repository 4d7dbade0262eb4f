package dev.farflow.internal.make;

import dev.farflow.internal.listing.ListRequest;
import dev.farflow.internal.listing.Tool;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A dry run of make that takes every target as out of date, so that what an earlier run left makes no difference. */
final class MakeCall {
    /** Messages stay untranslated, and the flags of a make that started us do not apply. */
    private static final Map<String, String> ENVIRONMENT = Map.of("LANGUAGE", "C", "MAKEFLAGS", "", "GNUMAKEFLAGS", "");

    private MakeCall() {}

    static String dryRun(ListRequest request, String... options) {
        List<String> command = new ArrayList<>(List.of("make", "--dry-run", "--always-make", "--no-print-directory"));
        command.add("--file=" + request.name());
        command.addAll(List.of(options));
        command.add("--");
        request.params().forEach((name, value) -> command.add(name + "=" + value));
        command.addAll(request.targets());
        return Tool.run(request, "make", ENVIRONMENT, command);
    }
}
