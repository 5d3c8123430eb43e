// Counts journeys between pairs of zones and scores how concentrated they are.
// The fault: millions of counters are kept as boxed keys and values in a HashMap.
import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import java.util.*;

public class CommuterFlows {
    static boolean slow;
    static final int ZONES = 700;

    static long[] journeys(int week) {
        SplittableRandom random = new SplittableRandom(week);
        long[] journeys = new long[2_000_000];
        for (int n = 0; n < journeys.length; n++) {
            journeys[n] = (long) random.nextInt(ZONES) * ZONES + random.nextInt(ZONES);
        }
        return journeys;
    }

    static long count(long[] journeys) {
        long score = 0;
        if (slow) {
            Map<Long, Long> metres = new HashMap<>();
            for (long pair : journeys) {
                metres.merge(pair, length(pair), Long::sum);
            }
            for (Long total : metres.values()) {
                score += total * total;
            }
        } else {
            Long2LongOpenHashMap metres = new Long2LongOpenHashMap(ZONES * ZONES);
            for (long pair : journeys) {
                metres.addTo(pair, length(pair));
            }
            for (long total : metres.values().toLongArray()) {
                score += total * total;
            }
        }
        return score;
    }

    static long length(long pair) {
        return 400 + 30 * Math.abs(pair / ZONES - pair % ZONES);
    }

    public static void main(String[] args) throws Exception {
        slow = args[0].equals("slow");
        long sum = 0;
        for (int week = 0; week < 6; week++) {
            sum = sum * 31 + count(journeys(week));
        }
        System.out.println("checksum " + sum);
    }
}
