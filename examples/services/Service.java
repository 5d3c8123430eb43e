import java.io.IOException;
import java.util.concurrent.*;

/** What the servers in this folder share. Each prints its port, and serves until its input ends. */
class Service {
    static final ExecutorService WORKERS = Executors.newFixedThreadPool(4);
    static long state;

    static void serveUntilInputEnds(int port) throws IOException {
        System.out.println("READY " + port);
        while (System.in.read() >= 0) {}
        System.exit(0);
    }

    /** `/later/…` is answered by another thread after 20 ms, `/compute/…` after some work, and any other path at once. */
    static void answer(String path, Callable<?> reply) {
        try {
            if (path.startsWith("/compute/")) compute(Integer.parseInt(path.substring(9)));
            if (path.startsWith("/later")) WORKERS.submit(() -> afterAPause(reply));
            else reply.call();
        } catch (Exception failure) {
            throw new IllegalStateException(failure);
        }
    }

    static void compute(int thousands) {
        long mixed = state;
        for (int i = 0; i < 1000 * thousands; i++) mixed = mixed * 31 + (mixed >>> 7) + i;
        state = mixed;
    }

    static Object afterAPause(Callable<?> reply) throws Exception {
        Thread.sleep(20);
        return reply.call();
    }
}
