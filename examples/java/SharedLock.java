import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.*;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Four even tasks add to one total, on a pool that outlives them. planted: each computes while it holds the monitor.
 * reentrant: the same with a ReentrantLock. fixed: each computes first, and locks only to add.
 */
public class SharedLock {
    static final class Ledger { long total; }

    static final Ledger ledger = new Ledger();
    static final ReentrantLock lock = new ReentrantLock();

    public static void main(String[] args) {
        Callable<Long> task = Bench.planted(args) ? SharedLock::underMonitor
            : args[0].equals("reentrant") ? SharedLock::underLock : SharedLock::outsideLock;
        ExecutorService pool = Executors.newFixedThreadPool(4);
        List<Callable<Long>> tasks = new ArrayList<>();
        for (int i = 0; i < 4; i++) tasks.add(task);
        Bench.run(args, s -> {
            try {
                for (Future<Long> f : pool.invokeAll(tasks)) s += f.get();
                return s;
            } catch (InterruptedException | ExecutionException e) { throw new IllegalStateException(e); }
        });
        pool.shutdown();
    }

    static long underMonitor() {
        synchronized (ledger) { return ledger.total += SkewedPool.crunch(15); }
    }

    static long underLock() {
        lock.lock();
        try { return ledger.total += SkewedPool.crunch(15); } finally { lock.unlock(); }
    }

    static long outsideLock() {
        long amount = SkewedPool.crunch(15);
        synchronized (ledger) { return ledger.total += amount; }
    }
}
