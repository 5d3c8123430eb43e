// Sends loan applications to a Jetty service that records a credit score for each. The handler
// holds the lock on its register while it calls the credit bureau, so requests run one at a time.
import java.io.*;
import java.net.*;
import java.util.*;
import java.util.concurrent.*;
import javax.servlet.http.*;
import org.eclipse.jetty.server.*;
import org.eclipse.jetty.server.handler.AbstractHandler;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

public class LoanScreening {
  static boolean slow;
  static int bureauPort;

  public static void main(String[] args) throws Exception {
    slow = args[0].equals("slow");
    System.setProperty("http.maxConnections", "8");
    Server server = new Server(new QueuedThreadPool(16));
    ServerConnector connector = new ServerConnector(server, 1, 1);
    connector.setHost("127.0.0.1");
    server.addConnector(connector);
    server.setHandler(new Applications());
    ExecutorService branches = Executors.newFixedThreadPool(8);
    try (ServerSocket bureau = startBureau()) {
      bureauPort = bureau.getLocalPort();
      server.start();
      List<Callable<Long>> applications = new ArrayList<>();
      for (int i = 0; i < 128; i++) {
        URL url = new URL("http", "127.0.0.1", connector.getLocalPort(), "/applicants/" + i);
        applications.add(() -> apply(url));
      }
      long total = 0;
      for (Future<Long> score : branches.invokeAll(applications)) total += score.get();
      System.out.println("checksum " + total);
    } finally {
      branches.shutdown();
      server.stop();
    }
  }

  static long apply(URL url) throws IOException {
    try (InputStream in = url.openStream()) {
      return Long.parseLong(new String(in.readAllBytes()));
    }
  }

  static class Applications extends AbstractHandler {
    final Map<String, Long> register = new HashMap<>();

    @Override
    public void handle(String path, Request base, HttpServletRequest request,
        HttpServletResponse response) throws IOException {
      response.getWriter().print(assess(path));
      base.setHandled(true);
    }

    long assess(String applicant) throws IOException {
      if (slow) {
        synchronized (register) {
          return register.merge(applicant, creditScore(applicant), Math::min);
        }
      }
      long score = creditScore(applicant);
      synchronized (register) {
        return register.merge(applicant, score, Math::min);
      }
    }
  }

  static long creditScore(String request) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), bureauPort)) {
      socket.getOutputStream().write((request + "\n").getBytes());
      var in = new BufferedReader(new InputStreamReader(socket.getInputStream()));
      return Long.parseLong(in.readLine());
    }
  }

  /** Stands in for the remote credit bureau, which answers each line after 25 ms. */
  static ServerSocket startBureau() throws IOException {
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
        Thread.sleep(25);
        socket.getOutputStream().write(((line.hashCode() & 0xffff) + "\n").getBytes());
      }
    }
    return null;
  }
}
