// Shows the latest stays on the front page of each kennel.
// The fault: every row is fetched and sorted in Java to keep only the newest ten.
import java.sql.*;
import java.util.*;

public class KennelBookings {
    static boolean slow;
    record Stay(int id, String pet, int nights) {}

    static void load(Connection db) throws SQLException {
        try (Statement sql = db.createStatement()) {
            sql.execute("create table stay(id int primary key, kennel int, pet varchar, nights int)");
            sql.execute("insert into stay select x, mod(x, 5), 'pet ' || x, mod(x, 13) from system_range(1, 40000)");
            sql.execute("create index newest on stay(kennel, id desc)");
        }
    }

    static List<Stay> latest(Connection db, int kennel) throws SQLException {
        String text = "select id, pet, nights from stay where kennel = ?";
        if (!slow) text += " order by kennel, id desc limit 10";
        List<Stay> stays = new ArrayList<>();
        try (PreparedStatement query = db.prepareStatement(text)) {
            query.setInt(1, kennel);
            try (ResultSet row = query.executeQuery()) {
                while (row.next()) stays.add(new Stay(row.getInt(1), row.getString(2), row.getInt(3)));
            }
        }
        stays.sort(Comparator.comparingInt(Stay::id).reversed());
        return stays.subList(0, 10);
    }

    static long page(List<Stay> stays) {
        return stays.stream().mapToLong(stay -> stay.pet().hashCode() + stay.nights()).sum();
    }

    public static void main(String[] args) throws Exception {
        slow = args[0].equals("slow");
        long sum = 0;
        try (Connection db = DriverManager.getConnection("jdbc:h2:mem:kennels")) {
            load(db);
            for (int view = 0; view < 750; view++) {
                sum = sum * 31 + page(latest(db, view % 5));
            }
        }
        System.out.println("checksum " + sum);
    }
}
