import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** Keeps every core busy with steady work. Third argument: a number of idle threads, each 100 frames deep. */
public class BusyCores {
    public static void main(String[] args) {
        for (int i = 0; i < Integer.parseInt(args[2]); i++) {
            Thread idle = new Thread(() -> descend(100));
            idle.setDaemon(true);
            idle.start();
        }
        int tasks = 16 * Runtime.getRuntime().availableProcessors();
        Bench.run(args, s -> s + IntStream.range(0, tasks).parallel().mapToLong(task -> SkewedPool.crunch(1)).sum());
    }

    static void descend(int frames) {
        if (frames > 0) descend(frames - 1);
        else while (true) LockSupport.park();
    }
}
