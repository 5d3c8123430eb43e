// Submits insurance claims with a cached access token. The token expires from the cache often,
// and every worker then waits while one of them loads a new one.
import com.github.benmanes.caffeine.cache.*;
import java.io.*;
import java.net.*;
import java.util.*;
import java.util.concurrent.*;

public class ClaimSubmission {
  static LoadingCache<String, Long> tokens;
  static int insurerPort;

  public static void main(String[] args) throws Exception {
    boolean slow = args[0].equals("slow");
    ExecutorService workers = Executors.newFixedThreadPool(6);
    ExecutorService background = Executors.newFixedThreadPool(2);
    try (ServerSocket insurer = startInsurer()) {
      insurerPort = insurer.getLocalPort();
      Caffeine<Object, Object> settings = Caffeine.newBuilder().executor(background);
      if (slow) {
        settings.expireAfterWrite(60, TimeUnit.MILLISECONDS);
      } else {
        settings.refreshAfterWrite(60, TimeUnit.MILLISECONDS).expireAfterWrite(5, TimeUnit.SECONDS);
      }
      tokens = settings.build(ClaimSubmission::signIn);
      List<Callable<Long>> claims = new ArrayList<>();
      for (int i = 0; i < 600; i++) {
        int claim = i;
        claims.add(() -> submitClaim(claim));
      }
      long total = 0;
      for (Future<Long> reference : workers.invokeAll(claims)) total += reference.get();
      System.out.println("checksum " + total);
      background.shutdown();
      background.awaitTermination(5, TimeUnit.SECONDS);
    } finally {
      workers.shutdown();
      background.shutdown();
    }
  }

  static long submitClaim(int claim) throws IOException {
    return send("claim " + claim + " token " + tokens.get("clinic"));
  }

  static long signIn(String account) throws IOException {
    return send("login " + account);
  }

  static long send(String request) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), insurerPort)) {
      socket.getOutputStream().write((request + "\n").getBytes());
      var in = new BufferedReader(new InputStreamReader(socket.getInputStream()));
      return Long.parseLong(in.readLine());
    }
  }

  /** Stands in for the remote insurer, which takes 150 ms for a login and 8 ms for a claim. */
  static ServerSocket startInsurer() throws IOException {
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
        Thread.sleep(line.startsWith("login") ? 150 : 8);
        socket.getOutputStream().write(((line.hashCode() & 0xffff) + "\n").getBytes());
      }
    }
    return null;
  }
}
