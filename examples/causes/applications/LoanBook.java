// Prices a backlog of loan applications in order of arrival. slow takes each one from the front of an ArrayList;
// fixed takes it from an ArrayDeque.
import java.util.*;

public class LoanBook {
    record Application(double principal, double rate, int months) {}

    final List<Application> backlog = new ArrayList<>();
    final Deque<Application> queue = new ArrayDeque<>();
    boolean slow;

    void submit(Application application) {
        (slow ? backlog : queue).add(application);
    }

    Application takeNext() {
        if (slow) return backlog.isEmpty() ? null : backlog.remove(0);
        return queue.poll();
    }

    static long presentValue(Application loan) {
        double monthly = loan.rate / 12, value = 0;
        double payment = loan.principal * monthly / (1 - Math.pow(1 + monthly, -loan.months));
        for (int month = 1; month <= loan.months; month++) value += payment * Math.pow(1.03 + month * 1e-5, -month / 12.0);
        return Math.round(value);
    }

    public static void main(String[] args) {
        LoanBook book = new LoanBook();
        book.slow = args[0].equals("slow");
        Random random = new Random(3);
        for (int i = 0; i < 200_000; i++) {
            book.submit(new Application(5_000 + random.nextInt(300_000), 0.02 + random.nextDouble() / 20, 120 + i % 240));
        }
        long checksum = 0;
        for (Application next; (next = book.takeNext()) != null; ) checksum += presentValue(next);
        System.out.println("checksum " + checksum);
    }
}
