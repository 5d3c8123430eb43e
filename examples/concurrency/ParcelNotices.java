// Tells customers that their parcels have left, through a Guava event bus. The subscriber is not
// marked as safe for concurrent events, so the bus lets only one thread into it at a time.
import com.google.common.eventbus.*;
import java.io.*;
import java.net.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.LongAdder;

public class ParcelNotices {
  static final LongAdder receipts = new LongAdder();
  static int messagingPort;

  record Dispatched(int parcel, String phone) {}

  static class CustomerDesk {
    @Subscribe
    public void onDispatched(Dispatched event) throws IOException {
      notifyCustomer(event);
    }
  }

  static class ServiceDesk {
    @Subscribe
    @AllowConcurrentEvents
    public void onDispatched(Dispatched event) throws IOException {
      notifyCustomer(event);
    }
  }

  public static void main(String[] args) throws Exception {
    boolean slow = args[0].equals("slow");
    ExecutorService workers = Executors.newFixedThreadPool(10);
    try (ServerSocket messaging = startMessaging()) {
      messagingPort = messaging.getLocalPort();
      EventBus bus = new AsyncEventBus(workers);
      bus.register(slow ? new CustomerDesk() : new ServiceDesk());
      for (int parcel = 0; parcel < 280; parcel++) {
        bus.post(new Dispatched(parcel, "555-01" + parcel % 100));
      }
      workers.shutdown();
      workers.awaitTermination(5, TimeUnit.MINUTES);
      System.out.println("checksum " + receipts.sum());
    }
  }

  static void notifyCustomer(Dispatched event) throws IOException {
    receipts.add(sendText(event.phone() + " Parcel " + event.parcel() + " is on its way."));
  }

  static long sendText(String request) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), messagingPort)) {
      socket.getOutputStream().write((request + "\n").getBytes());
      var in = new BufferedReader(new InputStreamReader(socket.getInputStream()));
      return Long.parseLong(in.readLine());
    }
  }

  /** Stands in for the remote text message service, which answers each line after 12 ms. */
  static ServerSocket startMessaging() throws IOException {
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
        Thread.sleep(12);
        socket.getOutputStream().write(((line.hashCode() & 0xffff) + "\n").getBytes());
      }
    }
    return null;
  }
}
