// Moves scanned forms through three stages joined by bounded queues: read, store and index. The fault: the store
// stage waits on every upload and has a single worker, so the other stages queue behind it.
import java.io.*;
import java.util.*;
import java.util.concurrent.*;
import org.tukaani.xz.*;

public class ScanArchive {
    static final int FORMS = 340;
    static final BlockingQueue<byte[]> SCANNED = new ArrayBlockingQueue<>(8);
    static final BlockingQueue<Integer> STORED = new ArrayBlockingQueue<>(8);

    static Void read() throws Exception {
        Random random = new Random(2);
        LZMA2Options options = new LZMA2Options(0);
        ArrayCache cache = new BasicArrayCache();
        for (int n = 0; n < FORMS; n++) {
            Thread.sleep(4); // The scanner feeds a sheet.
            byte[] page = new byte[4_000];
            for (int dot = 0; dot < 100; dot++) page[random.nextInt(page.length)] = 1;
            ByteArrayOutputStream packed = new ByteArrayOutputStream();
            try (OutputStream out = new XZOutputStream(packed, options, cache)) { out.write(page); }
            SCANNED.put(packed.toByteArray());
        }
        return null;
    }

    static Void store() throws InterruptedException {
        while (true) {
            byte[] form = SCANNED.take();
            Thread.sleep(15); // Stands for the upload to the vault.
            STORED.put(Arrays.hashCode(form));
        }
    }

    static long index() throws InterruptedException {
        Set<Integer> receipts = new TreeSet<>();
        for (int n = 0; n < FORMS; n++) receipts.add(STORED.take());
        return receipts.hashCode();
    }

    public static void main(String[] args) throws Exception {
        int storers = args[0].equals("slow") ? 1 : 5;
        ExecutorService stages = Executors.newCachedThreadPool();
        stages.submit(ScanArchive::read);
        for (int n = 0; n < storers; n++) stages.submit(ScanArchive::store);
        long checksum = stages.submit(ScanArchive::index).get();
        stages.shutdownNow();
        System.out.println("checksum " + checksum);
    }
}
