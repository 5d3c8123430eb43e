import java.util.*;
import java.util.concurrent.*;

/** slow: fills a copy-on-write list one by one. fixed: a plain list. near: mostly reads one. */
public class Journal {
    static long record(List<Integer> entries, int count) {
        if (entries.size() > 30_000) entries.clear();
        for (int i = 0; i < count; i++) entries.add(i & 63);
        return entries.size();
    }

    static long replay(List<Integer> entries) {
        long sum = 0;
        for (int pass = 0; pass < 500; pass++) for (int entry : entries) sum += entry;
        return sum;
    }

    public static void main(String[] args) throws Exception {
        List<Integer> copied = new CopyOnWriteArrayList<>(), plain = new ArrayList<>();
        Job.run(args, step -> record(copied, 300), step -> record(plain, 300), step -> record(copied, 1) + replay(copied));
    }
}
