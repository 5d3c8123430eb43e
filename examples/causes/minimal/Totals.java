/** slow: sums into an array of Long. fixed: of long. near: boxes one value in two hundred. */
public class Totals {
    static final Long[] BOXED = new Long[1024];
    static final long[] PLAIN = new long[1024];

    static long boxed(int count) {
        for (int i = 0; i < count; i++) BOXED[i & 1023] += i;
        return BOXED[7];
    }

    static long plain(int count) {
        for (int i = 0; i < count; i++) PLAIN[i & 1023] += i;
        return PLAIN[7];
    }

    public static void main(String[] args) throws Exception {
        java.util.Arrays.fill(BOXED, 0L);
        Job.run(args, step -> boxed(400_000), step -> plain(400_000), step -> plain(400_000) + boxed(2000));
    }
}
