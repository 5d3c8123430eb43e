// Names file chunks by their digest and counts them by shard. slow writes the hex name with String.format, a byte
// at a time; fixed uses HexFormat.
import java.security.MessageDigest;
import java.util.*;

public class BlobStore {
    static final HexFormat HEX = HexFormat.of();
    static boolean slow;

    static String toHex(byte[] digest) {
        if (!slow) return HEX.formatHex(digest);
        StringBuilder name = new StringBuilder();
        for (byte b : digest) name.append(String.format("%02x", b));
        return name.toString();
    }

    static void readChunk(byte[] chunk, SplittableRandom source) {
        source.nextBytes(chunk);
    }

    public static void main(String[] args) throws Exception {
        slow = args[0].equals("slow");
        MessageDigest digest = MessageDigest.getInstance("SHA-512/256");
        SplittableRandom source = new SplittableRandom(7);
        Map<String, Integer> shards = new TreeMap<>();
        byte[] chunk = new byte[4096];
        long checksum = 0;
        for (int i = 0; i < 65_000; i++) {
            readChunk(chunk, source);
            String name = toHex(digest.digest(chunk));
            shards.merge(name.substring(0, 2), 1, Integer::sum);
            checksum += name.hashCode();
        }
        System.out.println("checksum " + (checksum + shards.hashCode()));
    }
}
