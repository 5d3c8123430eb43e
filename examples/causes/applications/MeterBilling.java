// Bills a day of meter readings under every tariff on offer. slow keeps its running total in a Long;
// fixed keeps it in a long.
import java.util.*;

public class MeterBilling {
    static boolean slow;

    static long charge(int[] usage, int[] prices) {
        if (slow) {
            Long total = 0L;
            for (int minute = 0; minute < usage.length; minute++) total += usage[minute] * prices[minute];
            return total;
        }
        long total = 0;
        for (int minute = 0; minute < usage.length; minute++) total += usage[minute] * prices[minute];
        return total;
    }

    static int peakDemand(int[] usage) {
        int[] sorted = usage.clone();
        Arrays.sort(sorted);
        return sorted[sorted.length * 95 / 100];
    }

    public static void main(String[] args) {
        slow = args[0].equals("slow");
        SplittableRandom random = new SplittableRandom(8);
        int[][] tariffs = new int[50][];
        for (int i = 0; i < tariffs.length; i++) tariffs[i] = random.ints(1440, 8, 40).toArray();
        int[] usage = new int[1440];
        long checksum = 0;
        for (int meter = 0; meter < 10_000; meter++) {
            for (int minute = 0; minute < usage.length; minute++) usage[minute] = random.nextInt(3000);
            long cheapest = Long.MAX_VALUE;
            for (int[] prices : tariffs) cheapest = Math.min(cheapest, charge(usage, prices));
            checksum += cheapest + peakDemand(usage);
        }
        System.out.println("checksum " + checksum);
    }
}
