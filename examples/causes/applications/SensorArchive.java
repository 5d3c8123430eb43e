// Reduces bursts of sensor samples to their medians and keeps the history. slow appends to a CopyOnWriteArrayList;
// fixed appends to a synchronized ArrayList.
import java.util.*;
import java.util.concurrent.CopyOnWriteArrayList;

public class SensorArchive {
    record Reading(int sensor, int median) {}

    final List<Reading> history;

    SensorArchive(boolean slow) {
        history = slow ? new CopyOnWriteArrayList<>() : Collections.synchronizedList(new ArrayList<>());
    }

    void store(Reading reading) {
        history.add(reading);
    }

    static Reading summarise(int sensor, int[] burst) {
        Arrays.sort(burst);
        return new Reading(sensor, burst[burst.length / 2]);
    }

    public static void main(String[] args) {
        SensorArchive archive = new SensorArchive(args[0].equals("slow"));
        SplittableRandom random = new SplittableRandom(5);
        int[] burst = new int[320];
        for (int i = 0; i < 72_000; i++) {
            for (int j = 0; j < burst.length; j++) burst[j] = random.nextInt(4096);
            archive.store(summarise(i % 64, burst));
        }
        long checksum = 0;
        for (Reading reading : archive.history) checksum = checksum * 31 + reading.sensor + reading.median;
        System.out.println("checksum " + checksum);
    }
}
