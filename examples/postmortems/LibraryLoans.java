// Imports library loans into an SQLite file and totals them by branch. The fault: auto-commit is left on for the
// import, so every row is its own transaction.
import java.nio.file.*;
import java.sql.*;
import java.time.*;
import java.util.Random;

public class LibraryLoans {
    static final int LOANS = 45_000;

    static void record(Connection db, boolean slow) throws SQLException {
        db.setAutoCommit(slow);
        Random random = new Random(6);
        try (PreparedStatement insert = db.prepareStatement("insert into loan values (?, ?, ?, ?, ?)")) {
            for (int n = 0; n < LOANS; n++) {
                insert.setInt(1, n);
                insert.setInt(2, random.nextInt(25));
                insert.setString(3, "R" + random.nextInt(9_000));
                insert.setString(4, LocalDate.of(2023, 1, 1).plusDays(random.nextInt(365)).toString());
                insert.setInt(5, 1 + random.nextInt(40));
                insert.executeUpdate();
            }
        }
        if (!slow) db.commit();
    }

    static long report(Connection db, String grouping) throws SQLException {
        long sum = 0;
        try (Statement query = db.createStatement(); ResultSet rows = query.executeQuery(
                "select count(distinct reader), sum(days) from loan group by " + grouping + " order by 1, 2")) {
            while (rows.next()) sum = sum * 31 + rows.getLong(1) * 7 + rows.getLong(2);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Path file = Files.createTempFile("loans", ".db");
        try (Connection db = DriverManager.getConnection("jdbc:sqlite:" + file)) {
            try (Statement setUp = db.createStatement()) {
                setUp.execute("pragma synchronous = off");
                setUp.execute("create table loan (id integer primary key, branch, reader, day, days)");
            }
            record(db, args[0].equals("slow"));
            long checksum = 0;
            for (int limit = 7; limit <= 35; limit += 7) {
                for (String by : new String[] {"branch", "day", "reader", "branch, day", "strftime('%w', day)"}) {
                    checksum += report(db, by + ", days > " + limit);
                }
            }
            System.out.println("checksum " + checksum);
        } finally {
            Files.delete(file);
        }
    }
}
