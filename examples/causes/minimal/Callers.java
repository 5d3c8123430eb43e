/** slow: finds the caller's name on each call. fixed: is given it. near: finds it once for a batch. */
public class Callers {
    static long tag(String caller, int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            sum += (caller != null ? caller : Thread.currentThread().getStackTrace()[2].getMethodName()).length();
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Job.run(args, step -> tag(null, 700), step -> tag("main", 700), step -> tag(null, 1) + tag("main", 700));
    }
}
