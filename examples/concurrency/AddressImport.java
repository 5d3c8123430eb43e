// Cleans, geocodes and exports addresses in a pipeline of three stages. The geocoding stage makes
// remote calls on a single thread, so the stages on both sides of it wait.
import java.io.*;
import java.net.*;
import java.util.*;
import java.util.concurrent.*;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.StringUtils;

public class AddressImport {
  static final int ROWS = 350;
  static final String END = "";
  static final BlockingQueue<String> cleaned = new ArrayBlockingQueue<>(32);
  static final BlockingQueue<String> located = new ArrayBlockingQueue<>(32);
  static int mapPort;

  public static void main(String[] args) throws Exception {
    boolean slow = args[0].equals("slow");
    int geocoders = slow ? 1 : 8;
    ExecutorService stages = Executors.newCachedThreadPool();
    try (ServerSocket maps = startMaps()) {
      mapPort = maps.getLocalPort();
      stages.submit(() -> clean(geocoders));
      for (int i = 0; i < geocoders; i++) stages.submit(AddressImport::geocode);
      Future<Long> total = stages.submit(AddressImport::export);
      System.out.println("checksum " + total.get(2, TimeUnit.MINUTES));
    } finally {
      stages.shutdownNow();
    }
  }

  static Void clean(int readers) throws InterruptedException {
    for (int row = 0; row < ROWS; row++) {
      String raw = "  " + row + "   rue de l'\u00c9glise ,  district " + row % 20;
      cleaned.put(StringUtils.normalizeSpace(StringUtils.stripAccents(raw)));
    }
    for (int i = 0; i < readers; i++) cleaned.put(END);
    return null;
  }

  static Void geocode() throws Exception {
    for (String address; !(address = cleaned.take()).equals(END); ) {
      located.put(address + ";" + lookUp(address));
    }
    return null;
  }

  static long export() throws InterruptedException {
    long total = 0;
    for (int row = 0; row < ROWS; row++) total += DigestUtils.sha256Hex(located.take()).hashCode();
    return total;
  }

  static long lookUp(String request) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), mapPort)) {
      socket.getOutputStream().write((request + "\n").getBytes());
      var in = new BufferedReader(new InputStreamReader(socket.getInputStream()));
      return Long.parseLong(in.readLine());
    }
  }

  /** Stands in for the remote map service, which answers each line after 9 ms. */
  static ServerSocket startMaps() throws IOException {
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
        Thread.sleep(9);
        socket.getOutputStream().write(((line.hashCode() & 0xffff) + "\n").getBytes());
      }
    }
    return null;
  }
}
