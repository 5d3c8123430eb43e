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
            if (path.startsWith("/compute")) for (int i = 0; i < 60_000; i++) state = state * 31 + (state >>> 7) + i;
            if (path.startsWith("/later")) WORKERS.submit(() -> afterAPause(reply));
            else reply.call();
        } catch (Exception failure) {
            throw new IllegalStateException(failure);
        }
    }

    static Object afterAPause(Callable<?> reply) throws Exception {
        Thread.sleep(20);
        return reply.call();
    }
}
