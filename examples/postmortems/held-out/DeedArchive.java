// Audits a land registry's transcribed deeds against the digests recorded at deposit. The fault: sha256sum is started
// through Commons Exec for every file, instead of the digest being computed in the process.
import java.io.*;
import java.nio.file.*;
import java.util.*;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.exec.*;

public class DeedArchive {
    static final int DEEDS = 1_900;

    record Deed(int title, Path file, String recorded) {}

    static String transcript(int title, Random random) {
        StringBuilder text = new StringBuilder("Title " + title + "\n");
        for (int clause = 1, last = 5 + random.nextInt(30); clause <= last; clause++) {
            text.append(clause).append(". The boundary runs ").append(random.nextInt(400)).append(" metres on bearing ")
                    .append(random.nextInt(360)).append(".\n");
        }
        return text.toString();
    }

    static List<Deed> deposit(Path vault) throws IOException {
        Random random = new Random(8);
        List<Deed> deeds = new ArrayList<>();
        for (int title = 0; title < DEEDS; title++) {
            String text = transcript(title, random);
            Path file = vault.resolve("title-" + title + ".txt");
            Files.writeString(file, random.nextInt(60) == 0 ? text.replace("metres", "yards") : text);
            deeds.add(new Deed(title, file, DigestUtils.sha256Hex(text)));
        }
        return deeds;
    }

    static String sealOf(Path file, boolean slow) throws IOException {
        if (!slow) return DigestUtils.sha256Hex(Files.readAllBytes(file));
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        DefaultExecutor executor = new DefaultExecutor();
        executor.setStreamHandler(new PumpStreamHandler(output));
        executor.execute(new CommandLine("sha256sum").addArgument(file.toString(), false));
        return output.toString().substring(0, 64);
    }

    static Map<Integer, String> audit(List<Deed> deeds, boolean slow) throws IOException {
        Map<Integer, String> altered = new TreeMap<>();
        for (Deed deed : deeds) {
            String seal = sealOf(deed.file(), slow);
            if (!seal.equals(deed.recorded())) altered.put(deed.title(), seal);
        }
        return altered;
    }

    public static void main(String[] args) throws IOException {
        Path vault = Files.createTempDirectory("deeds");
        try {
            System.out.println("checksum " + audit(deposit(vault), args[0].equals("slow")).toString().hashCode());
        } finally {
            for (File file : vault.toFile().listFiles()) Files.delete(file.toPath());
            Files.delete(vault);
        }
    }
}
