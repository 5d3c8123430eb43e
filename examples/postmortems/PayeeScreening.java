// Screens payees against a watch list on two threads, with a time limit for each check. The fault: every check
// makes its own executor for the time limit, and so its own thread.
import java.util.*;
import java.util.concurrent.*;
import org.apache.commons.text.similarity.LevenshteinDistance;

public class PayeeScreening {
    static final int PAYEES = 5_500;
    static final List<String> WATCHED = names(1, 260);
    static final LevenshteinDistance DISTANCE = LevenshteinDistance.getDefaultInstance();

    static List<String> names(int seed, int count) {
        Random random = new Random(seed);
        List<String> names = new ArrayList<>();
        for (int n = 0; n < count; n++) {
            StringBuilder name = new StringBuilder();
            for (int c = 0; c < 16; c++) name.append((char) ('a' + random.nextInt(26)));
            names.add(name.toString());
        }
        return names;
    }

    static int nearest(String payee, long deadline) {
        int best = Integer.MAX_VALUE;
        for (String name : WATCHED) best = Math.min(best, DISTANCE.apply(payee, name));
        if (System.nanoTime() - deadline > 0) throw new IllegalStateException("check took too long");
        return best;
    }

    static int screen(String payee, boolean slow) throws Exception {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
        if (!slow) return nearest(payee, deadline);
        ExecutorService guard = Executors.newSingleThreadExecutor();
        try {
            return guard.submit(() -> nearest(payee, deadline)).get(30, TimeUnit.SECONDS);
        } finally {
            guard.shutdown();
        }
    }

    static long clear(int desk, boolean slow) throws Exception {
        long sum = 0;
        for (String payee : names(10 + desk, PAYEES)) sum = sum * 31 + screen(payee, slow);
        return sum;
    }

    public static void main(String[] args) throws Exception {
        boolean slow = args[0].equals("slow");
        ExecutorService desks = Executors.newFixedThreadPool(2);
        Future<Long> first = desks.submit(() -> clear(0, slow)), second = desks.submit(() -> clear(1, slow));
        desks.shutdown();
        System.out.println("checksum " + (first.get() + second.get()));
    }
}
