// Compresses the volumes of a backup one after another on a worker thread. slow checks for each result between
// sleeps; fixed blocks until it is ready.
import java.util.*;
import java.util.concurrent.*;
import java.util.zip.Deflater;

public class BackupRunner {
    static byte[] readVolume(Random source) {
        byte[] volume = new byte[120_000];
        for (int i = 0; i < volume.length; i++) volume[i] = (byte) ('a' + source.nextInt(12));
        return volume;
    }

    static int compress(byte[] volume) {
        Deflater deflater = new Deflater();
        deflater.setInput(volume);
        deflater.finish();
        byte[] block = new byte[65536];
        int size = 0;
        while (!deflater.finished()) size += deflater.deflate(block);
        deflater.end();
        return size;
    }

    static int awaitResult(Future<Integer> job, boolean slow) throws Exception {
        while (slow && !job.isDone()) Thread.sleep(30);
        return job.get();
    }

    public static void main(String[] args) throws Exception {
        ExecutorService worker = Executors.newSingleThreadExecutor();
        Random source = new Random(17);
        long checksum = 0;
        for (int i = 0; i < 130; i++) {
            byte[] volume = readVolume(source);
            checksum = checksum * 31 + awaitResult(worker.submit(() -> compress(volume)), args[0].equals("slow"));
        }
        worker.shutdown();
        System.out.println("checksum " + checksum);
    }
}
