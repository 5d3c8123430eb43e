// Summarises how fast the level rises at each river gauge.
// The fault: a LinkedList is read by index.
import java.util.*;
import org.apache.commons.math3.random.*;
import org.apache.commons.math3.stat.descriptive.*;

public class RiverGauges {
    static boolean slow;
    record Level(int minute, double metres) {}

    static List<Level> levels(int gauge) {
        RandomGenerator random = new Well19937c(gauge);
        List<Level> levels = slow ? new LinkedList<>() : new ArrayList<>();
        double metres = 2;
        for (int minute = 0; minute < 1_500; minute++) {
            metres += random.nextGaussian() / 100;
            levels.add(new Level(minute, metres));
        }
        return levels;
    }

    static DescriptiveStatistics rises(List<Level> levels) {
        DescriptiveStatistics rises = new DescriptiveStatistics();
        for (int i = 15; i < levels.size(); i++) {
            Level now = levels.get(i);
            Level before = levels.get(i - 15);
            rises.addValue((now.metres() - before.metres()) / (now.minute() - before.minute()));
        }
        return rises;
    }

    static long alertLevel(DescriptiveStatistics rises) {
        return Math.round(1e6 * (rises.getPercentile(95) + rises.getStandardDeviation()));
    }

    public static void main(String[] args) throws Exception {
        slow = args[0].equals("slow");
        long sum = 0;
        for (int gauge = 0; gauge < 2_100; gauge++) {
            sum = sum * 31 + alertLevel(rises(levels(gauge)));
        }
        System.out.println("checksum " + sum);
    }
}
