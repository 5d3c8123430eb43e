import java.util.*;

/**
 * Run with -Xmx96m. slow: each closed session stays in a list of listeners. fixed: it is removed.
 * cache: the latest 150,000 are kept on purpose, which fills in the first fifth of the run.
 */
public class Sessions {
    static final class Session { final char[] token = new char[64]; }

    static final class Registry { final Deque<Session> listeners = new LinkedList<>(); }

    static final Registry REGISTRY = new Registry();
    static byte[] lastReply;

    public static void main(String[] args) {
        int kept = args[0].equals("slow") ? Integer.MAX_VALUE : args[0].equals("cache") ? 150_000 : 0;
        for (int request = 0; request < (args[0].equals("cache") ? 900_000 : 400_000); request++) {
            open();
            if (REGISTRY.listeners.size() > kept) REGISTRY.listeners.removeFirst();
            lastReply = new byte[4096];
            Bench.sink += request % 4 == 0 ? SkewedPool.unit(request) : 0;
        }
    }

    static void open() {
        REGISTRY.listeners.add(new Session());
    }
}
