package dev.farflow.internal.journal;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.farflow.internal.plan.LinearFit;
import dev.farflow.internal.plan.Measurements;
import dev.farflow.internal.plan.Profile;
import dev.farflow.internal.plan.TaskKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The journal's measurements: a row for each workflow, kind of task and quantity. */
public final class MeasurementTable {
    /** A generated workflow may have a kind for each task; the profiles that stand for the most tasks are kept. */
    private static final int MOST_PROFILES = 2000;

    private MeasurementTable() {}

    public static Measurements read(Journal journal, String workflow) throws IOException {
        Map<TaskKind, List<LinearFit>> fits = new HashMap<>();
        journal.read()
                .forEach(
                        "SELECT * FROM measurements WHERE workflow = ? ORDER BY quantity",
                        row -> fits.computeIfAbsent(
                                        new TaskKind(row.getString("kind"), row.getInt("outputs")),
                                        taskKind -> new ArrayList<>())
                                .add(new LinearFit(
                                        row.getDouble("count"),
                                        row.getDouble("mean_input"),
                                        row.getDouble("mean"),
                                        row.getDouble("input_squares"),
                                        row.getDouble("squares"),
                                        row.getDouble("products"))),
                        workflow);
        return new Measurements(ImmutableMap.copyOf(Maps.transformValues(fits, Profile::new)));
    }

    static void replace(Journal journal, String workflow, Measurements measurements) {
        journal.write("DELETE FROM measurements WHERE workflow = ?", workflow);
        for (Map.Entry<TaskKind, Profile> entry : measurements.profiles().entrySet().stream()
                .sorted(Map.Entry.comparingByValue(
                        Comparator.comparingDouble(Profile::count).reversed()))
                .limit(MOST_PROFILES)
                .toList()) {
            List<LinearFit> fits = entry.getValue().fits();
            for (int quantity = 0; quantity < fits.size(); quantity++) {
                LinearFit fit = fits.get(quantity);
                journal.write(
                        "INSERT INTO measurements VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                        workflow,
                        entry.getKey().name(),
                        entry.getKey().outputs(),
                        quantity,
                        fit.count(),
                        fit.meanInput(),
                        fit.mean(),
                        fit.inputSquares(),
                        fit.squares(),
                        fit.products());
            }
        }
    }
}
