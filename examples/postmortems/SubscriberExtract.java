// Exports a subscriber table from H2 page by page, with each subscriber's monthly charge. The fault: it pages with
// OFFSET, so the database walks past all earlier rows again for every page.
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.*;
import java.util.*;
import java.util.zip.CRC32;

public class SubscriberExtract {
    static final int SUBSCRIBERS = 72_000, PAGE = 100;
    static final String COLUMNS = "select id, name, plan, minutes from subscriber ";
    static boolean slow;

    record Subscriber(long id, String name, int plan, int minutes) {}

    static void load(Connection db) throws SQLException {
        try (Statement s = db.createStatement()) {
            s.execute("create table subscriber(id bigint primary key, name varchar(40), plan int, minutes int,"
                    + " status varchar(10))");
        }
        Random random = new Random(11);
        db.setAutoCommit(false);
        try (PreparedStatement insert = db.prepareStatement("insert into subscriber values (?, ?, ?, ?, ?)")) {
            for (int i = 1; i <= SUBSCRIBERS; i++) {
                insert.setLong(1, i);
                insert.setString(2, "Household " + Integer.toString(random.nextInt(1 << 30), 36));
                insert.setInt(3, random.nextInt(4));
                insert.setInt(4, random.nextInt(2000));
                insert.setString(5, random.nextInt(20) == 0 ? "closed" : "active");
                insert.addBatch();
                if (i % 1000 == 0 || i == SUBSCRIBERS) {
                    insert.executeBatch();
                    db.commit();
                }
            }
        }
    }

    static List<Subscriber> nextPage(Connection db, long exported, long lastId) throws SQLException {
        String sql = slow ? COLUMNS + "where status = 'active' order by id limit " + PAGE + " offset ?"
                : COLUMNS + "where status = 'active' and id > ? order by id limit " + PAGE;
        List<Subscriber> page = new ArrayList<>();
        try (PreparedStatement query = db.prepareStatement(sql)) {
            query.setLong(1, slow ? exported : lastId);
            try (ResultSet rows = query.executeQuery()) {
                while (rows.next()) {
                    page.add(new Subscriber(rows.getLong(1), rows.getString(2), rows.getInt(3), rows.getInt(4)));
                }
            }
        }
        return page;
    }

    static BigDecimal charge(Subscriber s) {
        int extra = Math.max(0, s.minutes() - 400 * s.plan());
        BigDecimal net = BigDecimal.valueOf(799 + 500L * s.plan() + 3L * extra, 2);
        return net.multiply(BigDecimal.valueOf(121, 2)).setScale(2, RoundingMode.HALF_EVEN);
    }

    static String line(Subscriber s) {
        return s.id() + ";" + s.name().toUpperCase(Locale.ROOT) + ";" + charge(s).toPlainString() + "\n";
    }

    public static void main(String[] args) throws Exception {
        slow = args[0].equals("slow");
        try (Connection db = DriverManager.getConnection("jdbc:h2:mem:subscribers")) {
            load(db);
            CRC32 crc = new CRC32();
            long exported = 0, lastId = 0;
            for (List<Subscriber> page; !(page = nextPage(db, exported, lastId)).isEmpty(); ) {
                for (Subscriber s : page) {
                    crc.update(line(s).getBytes(java.nio.charset.StandardCharsets.UTF_8));
                    lastId = s.id();
                }
                exported += page.size();
            }
            System.out.println("checksum " + exported + " " + crc.getValue());
        }
    }
}
