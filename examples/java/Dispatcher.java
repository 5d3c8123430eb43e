import java.util.stream.IntStream;

/**
 * Threads cast each message to two interfaces. slow: the messages share their classes, which have both.
 * fixed: each cast meets classes of its own, so no cache is rewritten.
 */
public class Dispatcher {
    interface Routed {}

    interface Traced {}

    static final class Order implements Routed, Traced {}

    static final class Quote implements Routed, Traced {}

    static final class Trade implements Routed, Traced {}

    static final class Span implements Traced {}

    static final class Mark implements Traced {}

    static final class Note implements Traced {}

    static final Object[] MESSAGES = {new Order(), new Quote(), new Trade(), new Order()};
    static final Object[] EVENTS = {new Span(), new Mark(), new Note(), new Span()};

    public static void main(String[] args) {
        Object[] traced = args[0].equals("slow") ? MESSAGES : EVENTS;
        Bench.sink = IntStream.range(0, 12_000).parallel().mapToLong(batch -> dispatch(traced) + SkewedPool.unit(SkewedPool.unit(SkewedPool.unit(batch))) ).sum();
    }

    static long dispatch(Object[] traced) {
        long same = 0;
        for (int i = 0; i < 6000; i++) {
            Routed route = (Routed) MESSAGES[i & 3];
            Traced trace = (Traced) traced[i & 3];
            if (route == trace) same++;
        }
        return same;
    }
}
