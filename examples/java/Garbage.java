import java.util.ArrayList;
import java.util.List;

/**
 * Keeps the latest 200,000 readings. planted: each is a new list, which lives long enough to be copied and promoted.
 * fixed: they are overwritten in place. explicit: the same, but System.gc() follows every few batches.
 */
public class Garbage {
    static final int KEPT = 200_000, BATCH = 20_000;
    static final List<List<long[]>> lists = new ArrayList<>();
    static long[] table;
    static int next;

    public static void main(String[] args) {
        if (Bench.planted(args)) {
            for (int i = 0; i < KEPT; i++) lists.add(null);
            Bench.run(args, Garbage::replace);
            return;
        }
        table = new long[KEPT * 4];
        boolean explicit = args[0].equals("explicit");
        Bench.run(args, s -> explicit ? tidy(overwrite(s)) : overwrite(s));
    }

    static long replace(long s) {
        for (int i = 0; i < BATCH; i++) lists.set(next = (next + 1) % KEPT, reading(s += 1000));
        return s;
    }

    static List<long[]> reading(long s) {
        List<long[]> values = new ArrayList<>();
        for (int i = 0; i < 4; i++) values.add(new long[] {s, i});
        return values;
    }

    static long overwrite(long s) {
        for (int i = 0; i < BATCH * 4; i++) table[next = (next + 1) % table.length] = s += 1000;
        return s;
    }

    static long tidy(long s) {
        if (next == 0) System.gc();
        return s;
    }
}
