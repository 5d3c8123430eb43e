// Tracks when the lease of each scooter runs out as its heartbeats arrive.
// The fault: PriorityQueue.remove scans the heap on every renewal.
import com.google.gson.Gson;
import java.util.*;

public class ScooterLeases {
    static boolean slow;
    static final Gson JSON = new Gson();
    static final Map<Integer, Lease> CURRENT = new HashMap<>();
    static Collection<Lease> expiries;

    static class Beat {
        int scooter;
        long at;
    }

    record Lease(int scooter, long until) implements Comparable<Lease> {
        public int compareTo(Lease other) {
            return until != other.until ? Long.compare(until, other.until) : scooter - other.scooter;
        }
    }

    static Beat receive(Random random, long now) {
        return JSON.fromJson("{\"scooter\":" + random.nextInt(2_500) + ",\"at\":" + now + "}", Beat.class);
    }

    static void renew(Beat beat) {
        Lease lease = new Lease(beat.scooter, beat.at + 60_000);
        Lease old = CURRENT.put(beat.scooter, lease);
        if (old != null) expiries.remove(old);
        expiries.add(lease);
    }

    public static void main(String[] args) throws Exception {
        slow = args[0].equals("slow");
        long sum = 0;
        expiries = slow ? new PriorityQueue<>() : new TreeSet<>();
        Random random = new Random(3);
        for (int now = 0; now < 330_000; now++) {
            renew(receive(random, now));
            sum += expiries.iterator().next().until();
        }
        System.out.println("checksum " + sum);
    }
}
