// Quotes energy tariffs from a rate card and the usage held by a meter store.
// The fault: a read-only path takes the write lock of a read-write lock.
import com.google.common.collect.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

public class TariffQuotes {
    static boolean slow;
    static final ReadWriteLock CARD = new ReentrantReadWriteLock();
    static final RangeMap<Integer, Integer> BANDS = TreeRangeMap.create();

    static void publish() {
        CARD.writeLock().lock();
        try {
            for (int b = 0; b < 20; b++) {
                BANDS.put(Range.closedOpen(b * 500, b * 500 + 500), 40 - b);
            }
        } finally {
            CARD.writeLock().unlock();
        }
    }

    static int usage(int customer) throws InterruptedException {
        Thread.sleep(8); // Stands for the meter store's reply time.
        return customer * 37 % 10_000;
    }

    static long quote(int customer) throws InterruptedException {
        Lock lock = slow ? CARD.writeLock() : CARD.readLock();
        lock.lock();
        try {
            int units = usage(customer);
            return (long) units * BANDS.get(units);
        } finally {
            lock.unlock();
        }
    }

    public static void main(String[] args) throws Exception {
        slow = args[0].equals("slow");
        long sum = 0;
        publish();
        ExecutorService desks = Executors.newFixedThreadPool(4);
        List<Future<Long>> replies = new ArrayList<>();
        for (int n = 0; n < 540; n++) {
            int id = n;
            replies.add(desks.submit(() -> quote(id)));
        }
        for (Future<Long> reply : replies) {
            sum = sum * 31 + reply.get();
        }
        desks.shutdown();
        System.out.println("checksum " + sum);
    }
}
