// Serves seat holds from Jetty to a dozen box-office clients. The fault: one lock for all performances is held
// while the card is authorised, where a lock for each performance would do.
import java.io.*;
import java.net.*;
import java.util.*;
import java.util.concurrent.*;
import javax.servlet.http.*;
import org.eclipse.jetty.server.*;
import org.eclipse.jetty.server.handler.AbstractHandler;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

public class TheatreSeats extends AbstractHandler {
    static final int CLIENTS = 10, BOOKINGS = 40;
    final Map<String, BitSet> plans = new ConcurrentHashMap<>();
    final boolean slow;

    TheatreSeats(boolean slow) { this.slow = slow; }

    static int authorise(String show, int seat) {
        try { Thread.sleep(12); } catch (InterruptedException e) { throw new IllegalStateException(e); }
        return Objects.hash(show, seat); // The sleep stands for the card terminal.
    }

    String reserve(String show) {
        BitSet plan = plans.computeIfAbsent(show, s -> new BitSet());
        synchronized (slow ? plans : plan) {
            int seat = plan.nextClearBit(0), code = authorise(show, seat);
            plan.set(seat);
            return seat + ":" + code;
        }
    }

    @Override public void handle(String path, Request base, HttpServletRequest in, HttpServletResponse out)
            throws IOException {
        out.getWriter().print(reserve(path));
        base.setHandled(true);
    }

    static long boxOffice(int port, int client) throws Exception {
        long sum = 0;
        for (int n = 0; n < BOOKINGS; n++) {
            URL url = new URL("http://127.0.0.1:" + port + "/show" + client + "-" + n % 3);
            try (InputStream in = url.openConnection(Proxy.NO_PROXY).getInputStream()) {
                sum += Arrays.hashCode(in.readAllBytes());
            }
            Thread.sleep(22); // The next customer steps up.
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        System.setProperty("http.maxConnections", "20");
        Server server = new Server(new QueuedThreadPool(20, 4));
        ServerConnector connector = new ServerConnector(server, 1, 1);
        connector.setHost("127.0.0.1");
        server.addConnector(connector);
        server.setHandler(new TheatreSeats(args[0].equals("slow")));
        server.start();
        ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);
        List<Future<Long>> sums = new ArrayList<>();
        for (int n = 0; n < CLIENTS; n++) {
            int client = n;
            sums.add(clients.submit(() -> boxOffice(connector.getLocalPort(), client)));
        }
        long checksum = 0;
        for (Future<Long> sum : sums) checksum += sum.get();
        clients.shutdown();
        server.stop();
        System.out.println("checksum " + checksum);
    }
}
