// Works out the rent of each allotment plot from a database file.
// The fault: a new connection reopens the embedded database for every look-up.
import java.nio.file.*;
import java.sql.*;
import java.util.*;

public class AllotmentRents {
    static boolean slow;
    static String url;

    static Connection open() throws SQLException {
        return DriverManager.getConnection(url, "sa", "");
    }

    static void survey() throws SQLException {
        try (Connection db = open(); Statement sql = db.createStatement()) {
            sql.execute("create table plot(id int primary key, site int, area int)");
            sql.execute("insert into plot select x, mod(x, 500), 50 + mod(x, 199) from system_range(1, 10000)");
            sql.execute("create index by_site on plot(site)");
        }
    }

    static long rent(Connection shared, int site) throws SQLException {
        Connection db = slow ? open() : shared;
        try (PreparedStatement query = db.prepareStatement("select sum(area) * 35 from plot where site = ?")) {
            query.setInt(1, site);
            ResultSet row = query.executeQuery();
            row.next();
            return row.getLong(1);
        } finally {
            if (slow) db.close();
        }
    }

    public static void main(String[] args) throws Exception {
        slow = args[0].equals("slow");
        long sum = 0;
        Path dir = Files.createTempDirectory("plots");
        url = "jdbc:h2:" + dir.resolve("plots");
        try {
            survey();
            try (Connection shared = slow ? null : open()) {
                for (int site = 0; site < 110; site++) {
                    sum = sum * 31 + rent(shared, site);
                }
            }
        } finally {
            for (java.io.File file : dir.toFile().listFiles()) {
                file.delete();
            }
            Files.delete(dir);
        }
        System.out.println("checksum " + sum);
    }
}
