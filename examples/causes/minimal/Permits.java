import java.util.*;
import java.util.concurrent.*;

/** slow: eight workers share one permit. fixed: one each. near: one each, and most workers have no task. */
public class Permits {
    static Object serve(Semaphore permits) throws InterruptedException {
        permits.acquire();
        try {
            Thread.sleep(6);
        } finally {
            permits.release();
        }
        return null;
    }

    static long batch(ExecutorService workers, Semaphore permits, int step, int tasks) throws InterruptedException {
        return step % 20 > 0 ? 0 : workers.invokeAll(Collections.<Callable<Object>>nCopies(tasks, () -> serve(permits))).size();
    }

    public static void main(String[] args) throws Exception {
        ExecutorService workers = Executors.newFixedThreadPool(8);
        Semaphore one = new Semaphore(1), enough = new Semaphore(8);
        Job.run(args, step -> batch(workers, one, step, 8), step -> batch(workers, enough, step, 8),
            step -> batch(workers, enough, step, 2));
        workers.shutdown();
    }
}
