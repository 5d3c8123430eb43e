// Charges orders and stores their receipts. Each order keeps its pooled database connection
// during the call to the payment service, so the other orders wait for a connection.
import com.zaxxer.hikari.HikariDataSource;
import java.io.*;
import java.net.*;
import java.sql.*;
import java.util.*;
import java.util.concurrent.*;

public class OrderCheckout {
  static final HikariDataSource database = new HikariDataSource();
  static boolean slow;
  static int paymentPort;

  public static void main(String[] args) throws Exception {
    slow = args[0].equals("slow");
    database.setJdbcUrl("jdbc:h2:mem:shop");
    database.setMaximumPoolSize(3);
    ExecutorService workers = Executors.newFixedThreadPool(16);
    try (database; ServerSocket payments = startPayments()) {
      paymentPort = payments.getLocalPort();
      try (Connection db = database.getConnection(); Statement sql = db.createStatement()) {
        sql.execute("create table orders(id int primary key, amount int, receipt bigint)");
        sql.execute("insert into orders select x, x * 7, 0 from system_range(1, 240)");
      }
      List<Callable<Long>> orders = new ArrayList<>();
      for (int i = 1; i <= 240; i++) {
        int id = i;
        orders.add(() -> checkout(id));
      }
      long total = 0;
      for (Future<Long> receipt : workers.invokeAll(orders)) total += receipt.get();
      System.out.println("checksum " + total);
    } finally {
      workers.shutdown();
    }
  }

  static long checkout(int id) throws Exception {
    if (slow) {
      try (Connection db = database.getConnection()) {
        return saveReceipt(db, id, charge("amount " + amount(db, id)));
      }
    }
    int amount;
    try (Connection db = database.getConnection()) {
      amount = amount(db, id);
    }
    long receipt = charge("amount " + amount);
    try (Connection db = database.getConnection()) {
      return saveReceipt(db, id, receipt);
    }
  }

  static int amount(Connection db, int id) throws SQLException {
    try (var query = db.prepareStatement("select amount from orders where id = ?")) {
      query.setInt(1, id);
      ResultSet row = query.executeQuery();
      row.next();
      return row.getInt(1);
    }
  }

  static long saveReceipt(Connection db, int id, long receipt) throws SQLException {
    try (var update = db.prepareStatement("update orders set receipt = ? where id = ?")) {
      update.setLong(1, receipt);
      update.setInt(2, id);
      return update.executeUpdate() * receipt;
    }
  }

  static long charge(String request) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), paymentPort)) {
      socket.getOutputStream().write((request + "\n").getBytes());
      var in = new BufferedReader(new InputStreamReader(socket.getInputStream()));
      return Long.parseLong(in.readLine());
    }
  }

  /** Stands in for the remote payment service, which answers each line after 40 ms. */
  static ServerSocket startPayments() throws IOException {
    ServerSocket server = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
    ExecutorService sessions = Executors.newCachedThreadPool();
    sessions.submit(() -> {
      try {
        while (true) {
          Socket socket = server.accept();
          sessions.submit(() -> answer(socket));
        }
      } finally {
        sessions.shutdown();
      }
    });
    return server;
  }

  static Void answer(Socket socket) throws Exception {
    try (socket) {
      var in = new BufferedReader(new InputStreamReader(socket.getInputStream()));
      for (String line; (line = in.readLine()) != null; ) {
        Thread.sleep(40);
        socket.getOutputStream().write(((line.hashCode() & 0xffff) + "\n").getBytes());
      }
    }
    return null;
  }
}
