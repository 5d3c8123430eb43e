// Checks the sales of each day against all the product lots recalled so far.
// The fault: Sets.union views are nested, so a look-up walks every earlier set.
import com.google.common.collect.Sets;
import com.google.common.hash.Hashing;
import java.util.*;

public class RecallNotices {
    static boolean slow;
    static Set<Long> recalled = new HashSet<>();

    static long lot(int serial) {
        return Hashing.sha256().hashInt(serial).asLong();
    }

    static Set<Long> bulletin(Random random) {
        Set<Long> lots = new HashSet<>();
        for (int n = 0; n < 30; n++) {
            lots.add(lot(random.nextInt(900_000)));
        }
        return lots;
    }

    static long[] sales(Random random) {
        long[] lots = new long[12_000];
        for (int n = 0; n < lots.length; n++) {
            lots[n] = lot(random.nextInt(900_000));
        }
        return lots;
    }

    static void widen(Set<Long> lots) {
        if (slow) recalled = Sets.union(recalled, lots);
        else recalled.addAll(lots);
    }

    static int notices(long[] sales) {
        int notices = 0;
        for (long lot : sales) {
            if (recalled.contains(lot)) notices++;
        }
        return notices;
    }

    public static void main(String[] args) throws Exception {
        slow = args[0].equals("slow");
        long sum = 0;
        Random random = new Random(6);
        for (int day = 0; day < 280; day++) {
            widen(bulletin(random));
            sum = sum * 31 + notices(sales(random));
        }
        System.out.println("checksum " + sum);
    }
}
