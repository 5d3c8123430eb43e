import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/** Four threads take a fair lock for some 20 µs at a time, far below JFR's thresholds. fixed: each has a lock of its own. */
public class BriefLock {
    public static void main(String[] args) {
        Lock shared = new ReentrantLock(true);
        List<Callable<Long>> tasks = new ArrayList<>();
        for (int i = 0; i < 4; i++) tasks.add(() -> count(Bench.planted(args) ? shared : new ReentrantLock(true)));
        ExecutorService pool = Executors.newFixedThreadPool(4);
        Bench.run(args, s -> {
            try {
                for (Future<Long> f : pool.invokeAll(tasks)) s += f.get();
                return s;
            } catch (InterruptedException | ExecutionException e) { throw new IllegalStateException(e); }
        });
        pool.shutdown();
    }

    static long count(Lock lock) {
        long s = 1;
        for (int i = 0; i < 2000; i++) {
            lock.lock();
            try { s = SkewedPool.unit(s); } finally { lock.unlock(); }
        }
        return s;
    }
}
