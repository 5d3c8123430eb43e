import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/** JDK 21. slow: virtual threads sleep in a monitor. fixed: in a lock. near: they leave the monitor first. */
public class Fetches {
    static Object inMonitor(Object session, int millisInside) throws InterruptedException {
        synchronized (session) {
            if (millisInside > 0) Thread.sleep(millisInside);
        }
        Thread.sleep(5 - millisInside);
        return session;
    }

    static Object inLock(Lock session) throws InterruptedException {
        session.lock();
        try {
            Thread.sleep(5);
        } finally {
            session.unlock();
        }
        return session;
    }

    static Job.Step batch(ExecutorService threads, Callable<Object> fetch) {
        int count = 20 * Runtime.getRuntime().availableProcessors();
        return step -> step % 40 > 0 ? 0 : threads.invokeAll(Collections.nCopies(count, fetch)).size();
    }

    public static void main(String[] args) throws Exception {
        ExecutorService threads = (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        Job.run(args, batch(threads, () -> inMonitor(new Object(), 5)), batch(threads, () -> inLock(new ReentrantLock())),
            batch(threads, () -> inMonitor(new Object(), 0)));
    }
}
