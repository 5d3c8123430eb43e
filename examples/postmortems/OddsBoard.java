// Simulates races and passes the odds to display boards through JCTools queues. The fault: the boards poll their
// empty queues in a tight loop and take the cores from the simulation.
import java.util.*;
import java.util.concurrent.locks.LockSupport;
import org.jctools.queues.MpscArrayQueue;

public class OddsBoard {
    static final int RACES = 200, TRIALS = 50_000, RUNNERS = 10;
    static final int BOARDS = Math.min(30, 3 * Runtime.getRuntime().availableProcessors());
    final Queue<int[]> inbox = new MpscArrayQueue<>(1024);
    Thread thread;
    long shown;

    void display(boolean slow) {
        for (int seen = 0; seen < RACES; ) {
            int[] wins = inbox.poll();
            if (wins != null) {
                for (int count : wins) shown = shown * 31 + (TRIALS / (count + 1) + "/1").hashCode();
                seen++;
            } else if (!slow) {
                LockSupport.park(this);
            }
        }
    }

    static int[] simulate(int race) {
        SplittableRandom random = new SplittableRandom(race);
        int[] wins = new int[RUNNERS];
        for (int trial = 0; trial < TRIALS; trial++) {
            int winner = 0;
            double best = Double.MAX_VALUE;
            for (int runner = 0; runner < RUNNERS; runner++) {
                double time = -Math.log(random.nextDouble()) * (5 + runner);
                if (time < best) { best = time; winner = runner; }
            }
            wins[winner]++;
        }
        return wins;
    }

    public static void main(String[] args) throws Exception {
        boolean slow = args[0].equals("slow");
        List<OddsBoard> boards = new ArrayList<>();
        for (int n = 0; n < BOARDS; n++) {
            OddsBoard board = new OddsBoard();
            board.thread = new Thread(() -> board.display(slow), "board-" + n);
            board.thread.start();
            boards.add(board);
        }
        for (int race = 0; race < RACES; race++) {
            int[] wins = simulate(race);
            for (OddsBoard board : boards) {
                board.inbox.add(wins);
                if (!slow) LockSupport.unpark(board.thread);
            }
        }
        for (OddsBoard board : boards) board.thread.join();
        System.out.println("checksum " + boards.get(0).shown);
    }
}
