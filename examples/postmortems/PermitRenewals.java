// Loads parking permits into HSQLDB and looks up those of vehicles seen by wardens. The fault: the plate column has
// no index, so every look-up scans the table.
import java.sql.*;
import java.util.Random;

public class PermitRenewals {
    static final int PERMITS = 220_000, SIGHTINGS = 220;

    static String plate(int number) {
        return "KX" + Integer.toString(number * 7 + 50_000, 36).toUpperCase();
    }

    static void createSchema(Connection db, boolean slow) throws SQLException {
        try (Statement ddl = db.createStatement()) {
            ddl.execute("create table permit (id int primary key, plate varchar(12), area int, expires int)");
            if (!slow) ddl.execute("create index permit_plate on permit (plate)");
        }
    }

    static void load(Connection db) throws SQLException {
        Random random = new Random(13);
        db.setAutoCommit(false);
        try (PreparedStatement insert = db.prepareStatement("insert into permit values (?, ?, ?, ?)")) {
            for (int n = 0; n < PERMITS; n++) {
                insert.setInt(1, n);
                insert.setString(2, plate(n));
                insert.setInt(3, random.nextInt(30));
                insert.setInt(4, random.nextInt(365));
                insert.addBatch();
                if (n % 1_000 == 999) insert.executeBatch();
            }
        }
        db.commit();
    }

    static int daysLeft(PreparedStatement query, String plate) throws SQLException {
        query.setString(1, plate);
        try (ResultSet row = query.executeQuery()) {
            return row.next() ? row.getInt(1) : -1;
        }
    }

    public static void main(String[] args) throws Exception {
        try (Connection db = DriverManager.getConnection("jdbc:hsqldb:mem:permits")) {
            createSchema(db, args[0].equals("slow"));
            load(db);
            PreparedStatement query = db.prepareStatement("select expires from permit where plate = ?");
            Random random = new Random(14);
            long checksum = 0;
            for (int n = 0; n < SIGHTINGS; n++) {
                checksum = checksum * 31 + daysLeft(query, plate(random.nextInt(PERMITS + 9_000)));
            }
            System.out.println("checksum " + checksum);
        }
    }
}
