package dev.farflow.internal.state;

import com.google.common.collect.Maps;
import dev.farflow.internal.plan.Kin;
import dev.farflow.internal.plan.Measurements;
import dev.farflow.internal.plan.Profile;
import dev.farflow.internal.plan.Trend;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The journal's measurements: a row for each workflow, kin and quantity. The first run that has any makes it. */
final class MeasurementTable {
    /** A generated workflow may have a kind for each task; the profiles that stand for the most tasks are kept. */
    private static final int MOST_PROFILES = 2000;

    private final Connection connection;

    MeasurementTable(Connection connection) {
        this.connection = connection;
    }

    Measurements read(String workflow) throws SQLException {
        try (ResultSet tables = connection.getMetaData().getTables(null, null, "measurements", null)) {
            if (!tables.next()) {
                return Measurements.NONE;
            }
        }
        Map<Kin, List<Trend>> trends = new HashMap<>();
        try (PreparedStatement select =
                connection.prepareStatement("SELECT * FROM measurements WHERE workflow = ? ORDER BY quantity")) {
            select.setString(1, workflow);
            ResultSet rows = select.executeQuery();
            while (rows.next()) {
                trends.computeIfAbsent(
                                new Kin(rows.getString("kind"), rows.getInt("outputs")), kin -> new ArrayList<>())
                        .add(new Trend(
                                rows.getDouble("count"),
                                rows.getDouble("mean_input"),
                                rows.getDouble("mean"),
                                rows.getDouble("input_squares"),
                                rows.getDouble("squares"),
                                rows.getDouble("products")));
            }
        }
        return new Measurements(Map.copyOf(Maps.transformValues(trends, Profile::new)));
    }

    void replace(String workflow, Measurements measurements) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute("""
                    CREATE TABLE IF NOT EXISTS measurements (
                        workflow TEXT, kind TEXT, outputs INTEGER,
                        quantity INTEGER, -- 0 is the time, and n the size of the nth output
                        count REAL, mean_input REAL, mean REAL, input_squares REAL, squares REAL, products REAL,
                        PRIMARY KEY (workflow, kind, outputs, quantity)) WITHOUT ROWID""");
        }
        try (PreparedStatement delete = connection.prepareStatement("DELETE FROM measurements WHERE workflow = ?");
                PreparedStatement insert =
                        connection.prepareStatement("INSERT INTO measurements VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")) {
            delete.setString(1, workflow);
            delete.executeUpdate();
            insert.setString(1, workflow);
            for (Map.Entry<Kin, Profile> entry : measurements.profiles().entrySet().stream()
                    .sorted(Map.Entry.comparingByValue(
                            Comparator.comparingDouble(Profile::count).reversed()))
                    .limit(MOST_PROFILES)
                    .toList()) {
                insert(insert, entry.getKey(), entry.getValue().trends());
            }
        }
    }

    private static void insert(PreparedStatement insert, Kin kin, List<Trend> trends) throws SQLException {
        insert.setString(2, kin.name());
        insert.setInt(3, kin.outputs());
        for (int quantity = 0; quantity < trends.size(); quantity++) {
            Trend trend = trends.get(quantity);
            insert.setInt(4, quantity);
            insert.setDouble(5, trend.count());
            insert.setDouble(6, trend.meanInput());
            insert.setDouble(7, trend.mean());
            insert.setDouble(8, trend.inputSquares());
            insert.setDouble(9, trend.squares());
            insert.setDouble(10, trend.products());
            insert.executeUpdate();
        }
    }
}
