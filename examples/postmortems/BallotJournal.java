// Copies boxes of scanned ballots into a hash-chained journal.
// The fault: the journal is forced to disk after every record of a batch.
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.util.*;
import org.apache.commons.codec.digest.DigestUtils;

public class BallotJournal {
    static boolean slow;
    static String chain = "";

    static List<byte[]> scan(int box) {
        Random random = new Random(box);
        List<byte[]> ballots = new ArrayList<>();
        for (int n = 0; n < 400; n++) {
            byte[] image = new byte[32_768];
            random.nextBytes(image);
            ballots.add(image);
        }
        return ballots;
    }

    static ByteBuffer line(byte[] image) {
        chain = DigestUtils.sha256Hex(chain + DigestUtils.sha256Hex(image));
        return ByteBuffer.wrap((chain + "\n").getBytes());
    }

    static void enter(FileChannel journal, List<byte[]> ballots) throws IOException {
        for (byte[] image : ballots) {
            journal.write(line(image));
            if (slow) journal.force(true);
        }
        if (!slow) journal.force(true);
    }

    public static void main(String[] args) throws Exception {
        slow = args[0].equals("slow");
        long sum = 0;
        Path file = Files.createTempFile("ballots", ".log");
        try (FileChannel journal = FileChannel.open(file, StandardOpenOption.WRITE)) {
            for (int box = 0; box < 10; box++) {
                enter(journal, scan(box));
            }
            sum = journal.size() + chain.hashCode();
        } finally {
            Files.delete(file);
        }
        System.out.println("checksum " + sum);
    }
}
