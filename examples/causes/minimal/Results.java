import java.util.concurrent.*;

/** slow: polls a future. fixed: blocks on it. near: blocks, beside a timer that sleeps. */
public class Results {
    static long awaitResult(Future<Long> result) throws Exception {
        while (!result.isDone()) Thread.sleep(25);
        return result.get();
    }

    static void tick() {
        try {
            while (true) Thread.sleep(50);
        } catch (InterruptedException stopped) {
            // The work is done.
        }
    }

    public static void main(String[] args) throws Exception {
        ExecutorService worker = Executors.newSingleThreadExecutor();
        Thread timer = new Thread(Results::tick);
        if (args[0].equals("near")) timer.start();
        Callable<Long> task = () -> Job.compute(500_000);
        Job.Step blocks = step -> step % 10 > 0 ? 0 : worker.submit(task).get();
        Job.run(args, step -> step % 10 > 0 ? 0 : awaitResult(worker.submit(task)), blocks, blocks);
        timer.interrupt();
        worker.shutdown();
    }
}
