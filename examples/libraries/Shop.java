import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.sql.*;
import java.util.*;
import java.util.concurrent.*;
import javax.servlet.http.*;
import org.eclipse.jetty.server.*;
import org.eclipse.jetty.server.handler.AbstractHandler;

/**
 * Jetty, HikariCP and H2, with its own customers. A query takes the database 10 ms.
 * slow: 16 customers share 2 connections. fixed: there are 16. light: 2 customers, who take their time.
 * A second argument is the number of orders that each customer looks at.
 */
public class Shop extends AbstractHandler {
    static HikariDataSource pool;
    static int orders = 60;

    public static void main(String[] args) throws Exception {
        boolean light = args[0].equals("light");
        if (args.length > 1) orders = Integer.parseInt(args[1]);
        HikariConfig config = new HikariConfig();
        config.setJdbcUrl("jdbc:h2:mem:shop");
        config.setMaximumPoolSize(args[0].equals("slow") ? 2 : 16);
        pool = new HikariDataSource(config);
        try (Connection connection = pool.getConnection(); Statement setup = connection.createStatement()) {
            setup.execute("create table orders(id int primary key, total int) as select x, x * 7 from system_range(1, 1000)");
            setup.execute("create alias delay for \"java.lang.Thread.sleep(long)\"");
        }
        Server server = new Server(new java.net.InetSocketAddress("127.0.0.1", 0));
        server.setHandler(new Shop());
        server.start();

        List<Callable<Void>> customers = new ArrayList<>();
        for (int i = 0; i < (light ? 2 : 16); i++) customers.add(() -> browse(server.getURI(), light ? 100 : 0));
        ExecutorService threads = Executors.newCachedThreadPool();
        long start = System.nanoTime();
        for (Future<Void> customer : threads.invokeAll(customers)) customer.get();
        System.out.println((System.nanoTime() - start) / 1_000_000 + " ms");
        threads.shutdown();
        server.stop();
        pool.close();
    }

    static Void browse(URI shop, int pause) throws Exception {
        for (int order = 1; order <= orders; order++) {
            try (InputStream page = shop.resolve("/" + order % 1000).toURL().openStream()) {
                page.readAllBytes();
            }
            new CountDownLatch(1).await(pause, TimeUnit.MILLISECONDS);
        }
        return null;
    }

    @Override
    public void handle(String path, Request base, HttpServletRequest request, HttpServletResponse response) throws IOException {
        try (Connection connection = connect()) {
            response.getWriter().println(total(connection, Integer.parseInt(path.substring(1))));
        } catch (SQLException e) {
            throw new IOException(e);
        }
        base.setHandled(true);
    }

    static Connection connect() throws SQLException {
        return pool.getConnection();
    }

    static int total(Connection connection, int order) throws SQLException {
        try (PreparedStatement query = connection.prepareStatement("select total, delay(10) from orders where id = ?")) {
            query.setInt(1, order);
            ResultSet row = query.executeQuery();
            return row.next() ? row.getInt(1) : 0;
        }
    }
}
