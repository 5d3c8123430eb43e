// Sells theatre seats from eight windows, each sale one HSQLDB transaction. The fault: the database is in its default
// table-locking mode, so a sale that awaits payment blocks the sales of all other seats.
import java.sql.*;
import java.util.*;
import java.util.concurrent.*;

public class TheatreBoxOffice {
    static final int WINDOWS = 8, SEATS = 440;
    static final String URL = "jdbc:hsqldb:mem:theatre";

    static void openHouse(Connection db, boolean slow) throws SQLException {
        try (Statement sql = db.createStatement()) {
            if (!slow) sql.execute("set database transaction control mvcc");
            sql.execute("create table seat(id int primary key, patron varchar(20), receipt int)");
        }
        try (PreparedStatement insert = db.prepareStatement("insert into seat(id) values (?)")) {
            for (int seat = 0; seat < SEATS; seat++) {
                insert.setInt(1, seat);
                insert.addBatch();
            }
            insert.executeBatch();
        }
    }

    static int takePayment(String patron, int pence) throws InterruptedException {
        Thread.sleep(10); // Stands in for the card terminal.
        return Objects.hash(patron, pence);
    }

    static void sell(Connection db, int seat, String patron) throws Exception {
        try (PreparedStatement hold = db.prepareStatement("update seat set patron = ? where id = ? and patron is null");
                PreparedStatement issue = db.prepareStatement("update seat set receipt = ? where id = ?")) {
            hold.setString(1, patron);
            hold.setInt(2, seat);
            if (hold.executeUpdate() == 1) {
                issue.setInt(1, takePayment(patron, 6_500 - seat / 20 * 150));
                issue.setInt(2, seat);
                issue.executeUpdate();
            }
            db.commit();
        }
    }

    static Void staffWindow(int window) throws Exception {
        try (Connection db = DriverManager.getConnection(URL)) {
            db.setAutoCommit(false);
            for (int seat = window; seat < SEATS; seat += WINDOWS) sell(db, seat, "patron-" + seat * 37 % 301);
        }
        return null;
    }

    static long takings(Connection db) throws SQLException {
        long checksum = 0;
        try (Statement sql = db.createStatement();
                ResultSet row = sql.executeQuery("select patron, receipt from seat order by id")) {
            while (row.next()) checksum = checksum * 31 + row.getString(1).hashCode() + row.getInt(2);
        }
        return checksum;
    }

    public static void main(String[] args) throws Exception {
        ExecutorService windows = Executors.newFixedThreadPool(WINDOWS);
        try (Connection db = DriverManager.getConnection(URL)) {
            openHouse(db, args[0].equals("slow"));
            List<Future<Void>> shifts = new ArrayList<>();
            for (int n = 0; n < WINDOWS; n++) {
                int window = n;
                shifts.add(windows.submit(() -> staffWindow(window)));
            }
            for (Future<Void> shift : shifts) shift.get();
            System.out.println("checksum " + takings(db));
        } finally {
            windows.shutdown();
        }
    }
}
