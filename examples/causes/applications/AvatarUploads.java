// Blurs uploaded avatars in the background, a batch at a time. slow starts a thread for each avatar;
// fixed hands them to a pool.
import java.util.*;
import java.util.concurrent.*;

public class AvatarUploads {
    static final int SIDE = 128;
    static ExecutorService pool;

    static void dispatch(Runnable job) {
        if (pool == null) new Thread(job).start();
        else pool.execute(job);
    }

    static long blur(int[] pixels) {
        int[] blurred = new int[pixels.length];
        for (int i = SIDE; i < pixels.length - SIDE; i++) {
            blurred[i] = (pixels[i - SIDE] + pixels[i - 1] + 4 * pixels[i] + pixels[i + 1] + pixels[i + SIDE]) / 8;
        }
        return Arrays.hashCode(blurred);
    }

    static int[] decode(SplittableRandom upload) {
        int[] pixels = new int[SIDE * SIDE];
        for (int i = 0; i < pixels.length; i++) pixels[i] = (int) (255 * Math.sqrt(upload.nextDouble()));
        return pixels;
    }

    public static void main(String[] args) throws Exception {
        if (!args[0].equals("slow")) pool = Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors());
        SplittableRandom upload = new SplittableRandom(14);
        long checksum = 0;
        for (int batch = 0; batch < 80; batch++) {
            List<FutureTask<Long>> jobs = new ArrayList<>();
            for (int i = 0; i < 100; i++) {
                int[] pixels = decode(upload);
                jobs.add(new FutureTask<>(() -> blur(pixels)));
            }
            for (FutureTask<Long> job : jobs) dispatch(job);
            for (FutureTask<Long> job : jobs) checksum += job.get();
        }
        if (pool != null) pool.shutdown();
        System.out.println("checksum " + checksum);
    }
}
