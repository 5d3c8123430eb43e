// Serves invoices on twelve threads that share two database connections. slow keeps its connection while the invoice
// is handed to the (simulated) mail relay; fixed returns it straight after the query.
import java.util.*;
import java.util.concurrent.*;

public class InvoiceService {
    static class Connection {
        int[] invoiceLines(int customer) {
            return new SplittableRandom(customer).ints(30_000, 1, 100_000).toArray();
        }
    }

    static final BlockingQueue<Connection> connections = new ArrayBlockingQueue<>(2, true);
    static boolean slow;

    static long renderAndSend(int[] lines) throws InterruptedException {
        Arrays.sort(lines);
        Thread.sleep(5); // the relay's time to accept a message
        return Arrays.hashCode(lines);
    }

    static long handle(int customer) throws InterruptedException {
        int[] lines;
        Connection connection = connections.take();
        try {
            lines = connection.invoiceLines(customer);
            if (slow) return renderAndSend(lines);
        } finally {
            connections.add(connection);
        }
        return renderAndSend(lines);
    }

    public static void main(String[] args) throws Exception {
        slow = args[0].equals("slow");
        while (connections.remainingCapacity() > 0) connections.add(new Connection());
        List<Callable<Long>> requests = new ArrayList<>();
        for (int i = 0; i < 1_100; i++) {
            int customer = i;
            requests.add(() -> handle(customer));
        }
        ExecutorService workers = Executors.newFixedThreadPool(12);
        long checksum = 0;
        for (Future<Long> response : workers.invokeAll(requests)) checksum += response.get();
        workers.shutdown();
        System.out.println("checksum " + checksum);
    }
}
