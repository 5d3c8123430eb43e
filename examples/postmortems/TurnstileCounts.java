// Counts distinct travel cards per gate from a stream of taps.
// The fault: each tiny item is handed to another thread through a SynchronousQueue.
import com.google.common.hash.*;
import java.util.*;
import java.util.concurrent.*;

public class TurnstileCounts {
    static boolean slow;
    static final BlockingQueue<long[]> TAPS = new SynchronousQueue<>();
    static final int TOTAL = 600_000;

    static long card(int tap) {
        return Hashing.sha512().hashLong(tap * 7L % 250_000).asLong();
    }

    static void feed() throws InterruptedException {
        int size = slow ? 1 : 2_000;
        for (int tap = 0; tap < TOTAL; tap += size) {
            long[] cards = new long[size];
            for (int i = 0; i < size; i++) {
                cards[i] = card(tap + i);
            }
            TAPS.put(cards);
        }
        TAPS.put(new long[0]);
    }

    static int[] tally() throws InterruptedException {
        BloomFilter<Long> seen = BloomFilter.create(Funnels.longFunnel(), TOTAL);
        int[] gates = new int[16];
        for (long[] cards; (cards = TAPS.take()).length > 0; ) {
            for (long card : cards) {
                if (seen.put(card)) gates[(int) (card & 15)]++;
            }
        }
        return gates;
    }

    public static void main(String[] args) throws Exception {
        slow = args[0].equals("slow");
        long sum = 0;
        FutureTask<int[]> counts = new FutureTask<>(TurnstileCounts::tally);
        new Thread(counts, "counter").start();
        feed();
        sum = Arrays.hashCode(counts.get());
        System.out.println("checksum " + sum);
    }
}
