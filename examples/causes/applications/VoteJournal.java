// Seals imported ballots into a journal on disk. slow syncs the file after every ballot; fixed syncs once
// for each batch.
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.security.MessageDigest;
import java.util.*;

public class VoteJournal {
    static byte[] seal(MessageDigest digest, byte[] previous, int choice) {
        digest.update((byte) choice);
        byte[] seal = digest.digest(previous);
        for (int round = 0; round < 300; round++) seal = digest.digest(seal);
        return seal;
    }

    static void append(FileChannel journal, List<byte[]> batch, boolean slow) throws IOException {
        for (byte[] entry : batch) {
            ByteBuffer buffer = ByteBuffer.wrap(entry);
            while (buffer.hasRemaining()) journal.write(buffer);
            if (slow) journal.force(true);
        }
        if (!slow) journal.force(true);
    }

    public static void main(String[] args) throws Exception {
        MessageDigest digest = MessageDigest.getInstance("SHA-512");
        Random random = new Random(15);
        byte[] previous = new byte[64];
        Path path = Files.createTempFile(Path.of("."), "votes", ".journal");
        try (FileChannel journal = FileChannel.open(path, StandardOpenOption.WRITE)) {
            for (int box = 0; box < 40; box++) {
                List<byte[]> batch = new ArrayList<>();
                for (int i = 0; i < 170; i++) batch.add(previous = seal(digest, previous, random.nextInt(6)));
                append(journal, batch, args[0].equals("slow"));
            }
            System.out.println("checksum " + (Arrays.hashCode(previous) + journal.size()));
        } finally {
            Files.delete(path);
        }
    }
}
