import com.zaxxer.hikari.HikariDataSource;
import jakarta.servlet.http.*;
import java.io.IOException;
import java.sql.*;
import java.util.*;

/**
 * Tomcat, HikariCP and PostgreSQL, whose address is the second argument.
 * slow: the list of orders runs a query for each row, and the search has no index. fixed: a join, and an index.
 */
public class Store extends HttpServlet {
    static final HikariDataSource POOL = new HikariDataSource();
    static boolean fixed;

    public static void main(String[] args) throws Exception {
        fixed = args[0].equals("fixed");
        POOL.setJdbcUrl(args[1]);
        try (Connection connection = POOL.getConnection(); Statement statement = connection.createStatement()) {
            statement.execute("DROP TABLE IF EXISTS customers, orders");
            statement.execute("CREATE UNLOGGED TABLE customers AS SELECT i AS id, 'c' || i || '@example.org' AS email FROM generate_series(1, 400000) i");
            statement.execute("CREATE UNLOGGED TABLE orders AS SELECT i AS id, i % 50 AS shop, i * 7 AS customer FROM generate_series(1, 10000) i");
            statement.execute("CREATE INDEX ON customers (id); CREATE INDEX ON orders (shop)");
            if (fixed) statement.execute("CREATE INDEX ON customers (email)");
            statement.execute("ANALYZE");
        }
        TomcatServer.serve(new Store(), 200);
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        String[] path = request.getRequestURI().split("/");
        try (Connection connection = POOL.getConnection()) {
            if (path[1].equals("shops")) response.getWriter().print(listOrders(connection, Integer.parseInt(path[2]) % 50));
            else if (path[1].equals("customers")) response.getWriter().print(emailOf(connection, Integer.parseInt(path[2])));
            else response.getWriter().print(search(connection, request.getParameter("email")));
        } catch (SQLException failure) {
            throw new IOException(failure);
        }
    }

    static List<Object> listOrders(Connection connection, int shop) throws SQLException {
        if (fixed) return query(connection, "SELECT email FROM orders JOIN customers c ON c.id = customer WHERE shop = " + shop);
        List<Object> emails = new ArrayList<>();
        for (Object customer : query(connection, "SELECT customer FROM orders WHERE shop = " + shop)) {
            emails.add(emailOf(connection, (Integer) customer));
        }
        return emails;
    }

    static Object emailOf(Connection connection, int customer) throws SQLException {
        return query(connection, "SELECT email FROM customers WHERE id = ?", customer);
    }

    static Object search(Connection connection, String email) throws SQLException {
        return query(connection, "SELECT id FROM customers WHERE email = '" + email.replace("'", "''") + "'");
    }

    static List<Object> query(Connection connection, String sql, Object... values) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < values.length; i++) statement.setObject(i + 1, values[i]);
            List<Object> column = new ArrayList<>();
            for (ResultSet rows = statement.executeQuery(); rows.next(); ) column.add(rows.getObject(1));
            return column;
        }
    }
}
