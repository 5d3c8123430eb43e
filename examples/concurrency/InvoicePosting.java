// Registers invoices with a tax office and adds them to the day's total. Each transaction updates
// the one row of totals first, and so holds its row lock during the remote call.
import java.io.*;
import java.net.*;
import java.sql.*;
import java.util.*;
import java.util.concurrent.*;

public class InvoicePosting {
  static final String URL = "jdbc:h2:mem:books;LOCK_TIMEOUT=60000";
  static boolean slow;
  static int officePort;

  public static void main(String[] args) throws Exception {
    slow = args[0].equals("slow");
    ExecutorService clerks = Executors.newFixedThreadPool(8);
    try (ServerSocket office = startTaxOffice();
        Connection db = DriverManager.getConnection(URL);
        Statement sql = db.createStatement()) {
      officePort = office.getLocalPort();
      sql.execute("create table totals(id int primary key, amount bigint) as select 1, 0");
      sql.execute("create table invoices(id int primary key, stamp bigint)");
      List<Callable<Void>> branches = new ArrayList<>();
      for (int i = 0; i < 8; i++) {
        int branch = i;
        branches.add(() -> closeBranch(branch));
      }
      for (Future<Void> branch : clerks.invokeAll(branches)) branch.get();
      ResultSet row = sql.executeQuery(
          "select amount + (select sum(stamp) from invoices) from totals");
      row.next();
      System.out.println("checksum " + row.getLong(1));
    } finally {
      clerks.shutdown();
    }
  }

  static Void closeBranch(int branch) throws Exception {
    try (Connection db = DriverManager.getConnection(URL)) {
      db.setAutoCommit(false);
      for (int i = 0; i < 15; i++) postInvoice(db, branch * 100 + i, 50 + i);
    }
    return null;
  }

  static void postInvoice(Connection db, int id, int amount) throws Exception {
    try (var total = db.prepareStatement("update totals set amount = amount + ? where id = 1");
        var invoice = db.prepareStatement("insert into invoices values(?, ?)")) {
      total.setInt(1, amount);
      if (slow) total.executeUpdate();
      invoice.setInt(1, id);
      invoice.setLong(2, register("invoice " + id + " amount " + amount));
      invoice.executeUpdate();
      if (!slow) total.executeUpdate();
      db.commit();
    }
  }

  static long register(String request) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), officePort)) {
      socket.getOutputStream().write((request + "\n").getBytes());
      var in = new BufferedReader(new InputStreamReader(socket.getInputStream()));
      return Long.parseLong(in.readLine());
    }
  }

  /** Stands in for the remote tax office, which answers each line after 28 ms. */
  static ServerSocket startTaxOffice() throws IOException {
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
        Thread.sleep(28);
        socket.getOutputStream().write(((line.hashCode() & 0xffff) + "\n").getBytes());
      }
    }
    return null;
  }
}
