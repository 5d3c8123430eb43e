// Adds up the stock of many stores with a fork/join task that asks each store for its count. The
// task joins its left half before it starts on the right half, so only one store is asked at once.
import java.io.*;
import java.net.*;
import java.util.*;
import java.util.concurrent.*;

public class StockAudit {
  static boolean slow;
  static int storePort;

  public static void main(String[] args) throws Exception {
    slow = args[0].equals("slow");
    ForkJoinPool pool = new ForkJoinPool(8);
    try (ServerSocket stores = startStores()) {
      storePort = stores.getLocalPort();
      System.out.println("checksum " + pool.invoke(new District(0, 256)));
    } finally {
      pool.shutdown();
    }
  }

  static class District extends RecursiveTask<Long> {
    final int first;
    final int end;

    District(int first, int end) {
      this.first = first;
      this.end = end;
    }

    @Override
    protected Long compute() {
      if (end - first == 1) return countStore(first);
      int middle = (first + end) / 2;
      District left = new District(first, middle);
      District right = new District(middle, end);
      left.fork();
      if (slow) return left.join() + right.compute();
      return right.compute() + left.join();
    }
  }

  static long countStore(int store) {
    try {
      return askStore("stock of store " + store);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static long askStore(String request) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), storePort)) {
      socket.getOutputStream().write((request + "\n").getBytes());
      var in = new BufferedReader(new InputStreamReader(socket.getInputStream()));
      return Long.parseLong(in.readLine());
    }
  }

  /** Stands in for the remote store system, which answers each line after 14 ms. */
  static ServerSocket startStores() throws IOException {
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
        Thread.sleep(14);
        socket.getOutputStream().write(((line.hashCode() & 0xffff) + "\n").getBytes());
      }
    }
    return null;
  }
}
