import java.util.*;
import java.util.concurrent.*;

/** slow: sixteen threads a core. fixed: one. near: sixteen, of which one at a time has a task. */
public class Crowd {
    static long compute(int threads, int atOnce) throws InterruptedException {
        ExecutorService workers = Executors.newFixedThreadPool(threads);
        Callable<Long> task = () -> Job.compute(20_000_000);
        for (int done = 0; done < 64 * CORES; done += atOnce) workers.invokeAll(Collections.nCopies(atOnce, task));
        workers.shutdown();
        return threads;
    }

    static final int CORES = Math.min(16, Runtime.getRuntime().availableProcessors());

    public static void main(String[] args) throws Exception {
        int threads = args[0].equals("fixed") ? CORES : 16 * CORES;
        System.out.println(compute(threads, args[0].equals("near") ? CORES : 64 * CORES));
    }
}
