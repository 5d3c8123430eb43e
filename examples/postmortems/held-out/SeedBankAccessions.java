// Loads a season's seed accessions into a SQLite file and totals them by genus. The fault: the connection is left in
// auto-commit, so every row is a transaction with its own journal file and syncs.
import java.nio.file.*;
import java.sql.*;
import java.util.*;

public class SeedBankAccessions {
    static final int ACCESSIONS = 280;
    static final String[] GENERA = {"Avena", "Brassica", "Hordeum", "Lens", "Pisum", "Secale", "Triticum", "Vicia"};

    record Accession(int number, String genus, String site, int seeds, int germinated) {}

    static List<Accession> fieldNotes() {
        Random random = new Random(11);
        List<Accession> notes = new ArrayList<>();
        for (int number = 1; number <= ACCESSIONS; number++) {
            String genus = GENERA[random.nextInt(GENERA.length)];
            notes.add(new Accession(number, genus, "plot-" + random.nextInt(240), 200 + random.nextInt(4_000),
                    40 + random.nextInt(61)));
        }
        return notes;
    }

    static void createCatalogue(Connection db) throws SQLException {
        try (Statement sql = db.createStatement()) {
            sql.execute("create table accession(number integer primary key, genus text, site text, viable integer)");
            sql.execute("create index accession_genus on accession(genus)");
        }
    }

    static void register(Connection db, List<Accession> notes, boolean slow) throws SQLException {
        if (!slow) db.setAutoCommit(false);
        try (PreparedStatement insert = db.prepareStatement("insert into accession values (?, ?, ?, ?)")) {
            for (Accession note : notes) {
                insert.setInt(1, note.number());
                insert.setString(2, note.genus());
                insert.setString(3, note.site());
                insert.setInt(4, note.seeds() * note.germinated() / 100);
                insert.executeUpdate();
            }
        }
        if (!slow) db.commit();
    }

    static long holdings(Connection db) throws SQLException {
        long checksum = 0;
        String query = "select genus, count(distinct site), sum(viable) from accession group by genus order by genus";
        try (Statement sql = db.createStatement(); ResultSet row = sql.executeQuery(query)) {
            while (row.next()) checksum = checksum * 31 + row.getString(1).hashCode() + row.getInt(2) * row.getLong(3);
        }
        return checksum;
    }

    public static void main(String[] args) throws Exception {
        Path file = Files.createTempFile("accessions", ".db");
        try (Connection db = DriverManager.getConnection("jdbc:sqlite:" + file)) {
            createCatalogue(db);
            register(db, fieldNotes(), args[0].equals("slow"));
            System.out.println("checksum " + holdings(db));
        } finally {
            Files.delete(file);
        }
    }
}
