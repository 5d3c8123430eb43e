// Simulates heat spreading through a plate, with workers that meet after every step. slow splits the rows among
// 128 threads; fixed uses as many threads as there are cores.
import java.util.*;
import java.util.concurrent.*;

public class PlateCooling {
    static final int SIDE = 514, STEPS = 1_700;
    static final double[][][] plates = new double[2][SIDE][SIDE];

    static void advance(double[][] now, double[][] next, int firstRow, int endRow) {
        for (int y = firstRow; y < endRow; y++) {
            double[] above = now[y - 1], row = now[y], below = now[y + 1], out = next[y];
            for (int x = 1; x < SIDE - 1; x++) {
                double conductivity = 0.1 + 1 / Math.sqrt(100 + row[x]);
                out[x] = row[x] + conductivity * (above[x] + below[x] + row[x - 1] + row[x + 1] - 4 * row[x]);
            }
        }
    }

    static Void work(int firstRow, int endRow, Phaser stepDone) {
        for (int step = 0; step < STEPS; step++) {
            advance(plates[step % 2], plates[(step + 1) % 2], firstRow, endRow);
            stepDone.arriveAndAwaitAdvance();
        }
        return null;
    }

    public static void main(String[] args) throws Exception {
        int threads = args[0].equals("slow") ? 128 : Runtime.getRuntime().availableProcessors();
        Random random = new Random(18);
        for (double[] row : plates[0]) for (int x = 0; x < SIDE; x++) row[x] = 20 + random.nextInt(600);
        Phaser stepDone = new Phaser(threads);
        List<Callable<Void>> bands = new ArrayList<>();
        for (int i = 0; i < threads; i++) {
            int firstRow = 1 + (SIDE - 2) * i / threads, endRow = 1 + (SIDE - 2) * (i + 1) / threads;
            bands.add(() -> work(firstRow, endRow, stepDone));
        }
        ExecutorService workers = Executors.newFixedThreadPool(threads);
        for (Future<Void> band : workers.invokeAll(bands)) band.get();
        workers.shutdown();
        System.out.println("checksum " + Arrays.deepHashCode(plates[STEPS % 2]));
    }
}
