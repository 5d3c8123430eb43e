// Serves simulated season outlooks to the readers who arrive after each match day.
// The fault: cache stampede: every thread that misses computes the same entry.
import com.github.benmanes.caffeine.cache.*;
import java.util.*;
import java.util.concurrent.*;
import org.apache.commons.math3.random.*;

public class LeagueOutlook {
    static boolean slow;
    static final Cache<Integer, Long> OUTLOOKS = Caffeine.newBuilder().maximumSize(100).build();

    static long simulate(int day) {
        RandomGenerator random = new MersenneTwister(day);
        long points = 0;
        for (int match = 0; match < 2_800_000; match++) {
            double margin = random.nextDouble() - random.nextDouble() + 0.1;
            points += margin > 0.2 ? 3 : margin > -0.2 ? 1 : 0;
        }
        return points;
    }

    static long outlook(int day) {
        if (!slow) return OUTLOOKS.get(day, LeagueOutlook::simulate);
        Long points = OUTLOOKS.getIfPresent(day);
        if (points == null) {
            points = simulate(day);
            OUTLOOKS.put(day, points);
        }
        return points;
    }

    public static void main(String[] args) throws Exception {
        slow = args[0].equals("slow");
        long sum = 0;
        ExecutorService web = Executors.newFixedThreadPool(5);
        for (int n = 0; n < 12; n++) {
            int day = n;
            List<Callable<Long>> readers = new ArrayList<>();
            for (int r = 0; r < 40; r++) {
                readers.add(() -> outlook(day));
            }
            for (Future<Long> page : web.invokeAll(readers)) {
                sum = sum * 31 + page.get();
            }
        }
        web.shutdown();
        System.out.println("checksum " + sum);
    }
}
