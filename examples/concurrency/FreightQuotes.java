// Finds the cheapest carrier for each shipment. It waits for each carrier's quote before it asks
// the next carrier, so the requests never overlap.
import com.google.common.util.concurrent.*;
import java.io.*;
import java.net.*;
import java.util.*;
import java.util.concurrent.*;

public class FreightQuotes {
  static boolean slow;
  static int carrierPort;

  public static void main(String[] args) throws Exception {
    slow = args[0].equals("slow");
    var executor = MoreExecutors.listeningDecorator(Executors.newFixedThreadPool(8));
    try (ServerSocket carriers = startCarriers()) {
      carrierPort = carriers.getLocalPort();
      long total = 0;
      for (int shipment = 0; shipment < 30; shipment++) {
        total += cheapest(executor, shipment);
      }
      System.out.println("checksum " + total);
    } finally {
      executor.shutdown();
    }
  }

  static long cheapest(ListeningExecutorService executor, int shipment) throws Exception {
    List<Long> prices = new ArrayList<>();
    List<ListenableFuture<Long>> quotes = new ArrayList<>();
    for (int carrier = 0; carrier < 8; carrier++) {
      String request = "carrier " + carrier + " shipment " + shipment;
      ListenableFuture<Long> quote = executor.submit(() -> requestQuote(request));
      if (slow) {
        prices.add(quote.get());
      } else {
        quotes.add(quote);
      }
    }
    prices.addAll(Futures.allAsList(quotes).get());
    return Collections.min(prices);
  }

  static long requestQuote(String request) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), carrierPort)) {
      socket.getOutputStream().write((request + "\n").getBytes());
      var in = new BufferedReader(new InputStreamReader(socket.getInputStream()));
      return Long.parseLong(in.readLine());
    }
  }

  /** Stands in for the remote carrier service, which answers each line after 15 ms. */
  static ServerSocket startCarriers() throws IOException {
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
        Thread.sleep(15);
        socket.getOutputStream().write(((line.hashCode() & 0xffff) + "\n").getBytes());
      }
    }
    return null;
  }
}
