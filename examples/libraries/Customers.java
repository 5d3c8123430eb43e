import java.sql.*;

/** H2. slow: each lookup by e-mail address scans the table. fixed: the column has an index. */
public class Customers {
    public static void main(String[] args) throws SQLException {
        try (Connection database = DriverManager.getConnection("jdbc:h2:mem:")) {
            load(database, args[0].equals("fixed"));
            long found = 0;
            for (int i = 0; i < 2500; i++) found += byEmail(database, "c" + i * 7 + "@example.org") + byId(database, i);
            System.out.println(found);
        }
    }

    static void load(Connection database, boolean indexed) throws SQLException {
        try (Statement setup = database.createStatement()) {
            setup.execute("create table customer(id int primary key, email varchar) as select x, 'c' || x || '@example.org' from system_range(1, 20000)");
            if (indexed) setup.execute("create index on customer(email)");
        }
    }

    static int byEmail(Connection database, String email) throws SQLException {
        try (PreparedStatement query = database.prepareStatement("select id from customer where email = ?")) {
            query.setString(1, email);
            return query.executeQuery().next() ? 1 : 0;
        }
    }

    static int byId(Connection database, int id) throws SQLException {
        try (PreparedStatement query = database.prepareStatement("select email from customer where id = ?")) {
            query.setInt(1, id);
            return query.executeQuery().next() ? 1 : 0;
        }
    }
}
