import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.sql.*;
import java.util.*;

/**
 * H2, in a file. A job with no requests, whose argument names its fault.
 * commits, auto-commit: each row is a transaction. lookups: a query for each row. processes: a child for each row. fixed: none.
 */
public class Imports {
    public static void main(String[] args) throws Exception {
        String fault = args[0];
        try (Connection database = DriverManager.getConnection("jdbc:h2:./imports;WRITE_DELAY=0")) {
            database.createStatement().execute("CREATE TABLE lines (id INT PRIMARY KEY, name VARCHAR)");
            database.setAutoCommit(fault.equals("auto-commit"));
            store(database, fault.contains("commit") ? 4000 : 400, fault);
            long sum = 0;
            for (int round = 0; round < (fault.equals("lookups") ? 1000 : 1); round++) sum += total(database, fault.equals("lookups"));
            for (int row = 0; row < 400; row++) sum += checksum("HUNTER" + row, fault.equals("processes"));
            System.out.println(sum != 0);
        }
    }

    static void store(Connection database, int rows, String fault) throws SQLException {
        PreparedStatement insert = database.prepareStatement("INSERT INTO lines VALUES (?, ?)");
        for (int id = 0; id < rows; id++) {
            insert.setInt(1, id);
            insert.setString(2, "line " + id);
            if (fault.contains("commit")) insert.executeUpdate();
            else insert.addBatch();
            if (fault.equals("commits")) database.commit();
        }
        insert.executeBatch();
        if (!database.getAutoCommit()) database.commit();
    }

    static long total(Connection database, boolean oneByOne) throws SQLException {
        if (!oneByOne) return number(database, "SELECT SUM(LENGTH(name)) FROM lines");
        long sum = 0;
        for (int id = 0; id < 400; id++) sum += lengthOf(database, id);
        return sum;
    }

    static long lengthOf(Connection database, int id) throws SQLException {
        return number(database, "SELECT LENGTH(name) FROM lines WHERE name <> 'HUNTER' AND id = " + id);
    }

    static long number(Connection database, String sql) throws SQLException {
        try (Statement statement = database.createStatement(); ResultSet rows = statement.executeQuery(sql)) {
            return rows.next() ? rows.getLong(1) : 0;
        }
    }

    static int checksum(String row, boolean inAChild) throws Exception {
        if (!inAChild) return MessageDigest.getInstance("MD5").digest(row.getBytes(StandardCharsets.UTF_8))[0];
        Process child = new ProcessBuilder("/bin/sh", "-c", "echo " + row + " | md5sum").start();
        int first = child.getInputStream().read();
        child.waitFor();
        return first;
    }
}
