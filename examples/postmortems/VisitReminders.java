// Sends appointment reminders through a text gateway.
// The fault: a pool with an unbounded queue never grows past its one core thread.
import java.util.*;
import java.util.concurrent.*;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;

public class VisitReminders {
    static boolean slow;
    record Visit(String patient, int hour) {}

    static ExecutorService senders() {
        ThreadFactory names = new BasicThreadFactory.Builder().namingPattern("sender-%d").build();
        return new ThreadPoolExecutor(slow ? 1 : 4, 4, 30, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), names);
    }

    static String wording(Visit visit) {
        String text = StringUtils.capitalize(visit.patient()) + ", we expect you at " + visit.hour() + ":00.";
        return StringUtils.abbreviate(text, 160);
    }

    static long deliver(String text) {
        try {
            Thread.sleep(12); // Stands for the gateway's reply time.
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        return text.hashCode();
    }

    public static void main(String[] args) throws Exception {
        slow = args[0].equals("slow");
        long sum = 0;
        ExecutorService senders = senders();
        List<CompletableFuture<Long>> receipts = new ArrayList<>();
        for (int n = 0; n < 370; n++) {
            Visit visit = new Visit("patient " + n, 8 + n % 9);
            receipts.add(CompletableFuture.supplyAsync(() -> deliver(wording(visit)), senders));
        }
        for (CompletableFuture<Long> receipt : receipts) {
            sum = sum * 31 + receipt.join();
        }
        senders.shutdown();
        System.out.println("checksum " + sum);
    }
}
