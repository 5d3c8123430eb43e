// Checks the temperature logs of refrigerated containers for spells of warmth and for drift. The fault: it keeps the
// readings as a lazy Guava Lists.transform view, so each look at a reading decodes its frame again.
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.common.math.PairedStatsAccumulator;
import java.util.*;

public class ColdChainReport {
    static final int CONTAINERS = 700, READINGS = 2000, WINDOW = 12;
    static final Splitter FIELDS = Splitter.on(';').trimResults();
    static boolean slow;

    record Reading(int minute, double celsius, boolean doorOpen) {}

    static List<String> loggerFrames(Random random) {
        List<String> frames = new ArrayList<>();
        int tenths = 50;
        for (int i = 0; i < READINGS; i++) {
            tenths = Math.max(5, Math.min(110, tenths + random.nextInt(7) - 3));
            frames.add(5 * i + "; " + tenths / 10 + "." + tenths % 10 + (random.nextInt(60) == 0 ? "; O" : "; C"));
        }
        return frames;
    }

    static Reading decode(String frame) {
        List<String> field = FIELDS.splitToList(frame);
        return new Reading(Integer.parseInt(field.get(0)), Double.parseDouble(field.get(1)), field.get(2).equals("O"));
    }

    static List<Reading> readings(List<String> frames) {
        List<Reading> readings = Lists.transform(frames, ColdChainReport::decode);
        return slow ? readings : ImmutableList.copyOf(readings);
    }

    static int warmSpells(List<Reading> readings) {
        int spells = 0;
        boolean warm = false;
        for (int end = WINDOW; end <= readings.size(); end++) {
            double weighted = 0, weights = 0;
            for (int i = 1; i <= WINDOW; i++) {
                Reading reading = readings.get(end - i);
                double weight = (reading.doorOpen() ? 0.25 : 1.0) / i;
                weighted += weight * reading.celsius();
                weights += weight;
            }
            boolean now = weighted / weights > 8;
            if (now && !warm) spells++;
            warm = now;
        }
        return spells;
    }

    static long drift(List<Reading> readings) {
        PairedStatsAccumulator trend = new PairedStatsAccumulator();
        for (Reading reading : readings) trend.add(reading.minute(), reading.celsius());
        return Math.round(1e6 * trend.leastSquaresFit().slope());
    }

    public static void main(String[] args) {
        slow = args[0].equals("slow");
        Random random = new Random(37);
        Hasher report = Hashing.murmur3_128().newHasher();
        for (int container = 0; container < CONTAINERS; container++) {
            List<Reading> readings = readings(loggerFrames(random));
            report.putInt(warmSpells(readings)).putLong(drift(readings));
        }
        System.out.println("checksum " + report.hash());
    }
}
