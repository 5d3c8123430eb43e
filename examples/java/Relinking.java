import java.util.stream.IntStream;

/**
 * Run with -XX:+UseShenandoahGC or -XX:+UseZGC. Every core computes beside a large live graph.
 * slow: each step also makes garbage, so that the collector keeps marking the graph. fixed: it makes none.
 */
public class Relinking {
    static final Object[][] GRAPH = new Object[3000][1000];
    static volatile Object scratch;

    public static void main(String[] args) {
        for (Object[] row : GRAPH) for (int i = 0; i < row.length; i++) row[i] = new int[2];
        int steps = 150_000 * Runtime.getRuntime().availableProcessors();
        Bench.sink = IntStream.range(0, steps).parallel().mapToLong(step -> step(args[0].equals("slow"), step)).sum();
    }

    static long step(boolean litters, int step) {
        if (litters) scratch = new byte[10_000];
        return SkewedPool.unit(step);
    }
}
