/** slow: String.format for each key. fixed: +. near: one format for a hundred keys. */
public class Keys {
    static long format(int count, int every) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            sum += (i % every == every - 1 ? String.format("%s:%d:%d", "user", i, i % 7) : "user:" + i + ":" + i % 7).hashCode();
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Job.run(args, step -> format(6000, 1), step -> format(6000, 1 << 30), step -> format(6000, 100));
    }
}
