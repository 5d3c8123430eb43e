import java.text.*;
import java.util.*;

/** slow: a new SimpleDateFormat for each date. fixed: one for all. near: that one on five times as many. */
public class Stamps {
    static final DateFormat KEPT = new SimpleDateFormat("yyyy-MM-dd");

    static long stamp(int count, boolean keeps) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            sum += (keeps ? KEPT : new SimpleDateFormat("yyyy-MM-dd")).format(new Date(i * 86_400_000L)).hashCode();
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Job.run(args, step -> stamp(2000, false), step -> stamp(2000, true), step -> stamp(10_000, true));
    }
}
