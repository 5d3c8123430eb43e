import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Four threads that get one task at a time: three are always idle, but only for lack of work. */
public class QuietPool {
    public static void main(String[] args) {
        ExecutorService pool = Executors.newFixedThreadPool(4);
        Bench.run(args, s -> {
            try {
                return s + pool.submit(() -> SkewedPool.crunch(40)).get();
            } catch (Exception e) { throw new IllegalStateException(e); }
        });
        pool.shutdown();
    }
}
