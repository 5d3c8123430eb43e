import java.util.*;

/** slow: contains on a long list. fixed: on a set. near: a few lookups in a short list. */
public class Blocklist {
    static long blocked(Collection<String> names, int count) {
        long blocked = 0;
        for (int i = 0; i < count; i++) if (names.contains("host" + i * 97)) blocked++;
        return blocked;
    }

    public static void main(String[] args) throws Exception {
        List<String> list = new ArrayList<>();
        for (int i = 0; i < 5000; i++) list.add("host" + i);
        Set<String> set = new HashSet<>(list);
        List<String> few = new ArrayList<>(list.subList(0, 8));
        Job.run(args, step -> blocked(list, 150), step -> blocked(set, 150), step -> blocked(few, 500));
    }
}
