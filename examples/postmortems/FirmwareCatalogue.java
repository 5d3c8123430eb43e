// Builds firmware images and lists each with its SHA-256. The fault: sha256sum is started for every image instead
// of hashing inside the JVM.
import java.io.*;
import java.nio.file.*;
import java.security.MessageDigest;
import java.util.*;
import java.util.zip.*;
import org.apache.commons.exec.*;

public class FirmwareCatalogue {
    static final int IMAGES = 1_300;

    static void assemble(Path file, int model) throws IOException {
        SplittableRandom random = new SplittableRandom(model);
        byte[] code = new byte[24_000];
        for (int n = 0; n < code.length; n++) code[n] = (byte) random.nextInt(12);
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file), 32_768)) {
            out.write(code);
        }
    }

    static String fingerprint(Path file, boolean slow) throws Exception {
        if (!slow) {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(file)));
        }
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        DefaultExecutor executor = new DefaultExecutor();
        executor.setStreamHandler(new PumpStreamHandler(output));
        executor.execute(new CommandLine("sha256sum").addArgument(file.toString(), false));
        return output.toString().substring(0, 64);
    }

    static String imageName(int model) {
        return "model-" + model + ".gz";
    }

    public static void main(String[] args) throws Exception {
        boolean slow = args[0].equals("slow");
        Path folder = Files.createTempDirectory("firmware");
        Map<String, String> catalogue = new TreeMap<>();
        try {
            for (int model = 0; model < IMAGES; model++) {
                Path file = folder.resolve(imageName(model));
                assemble(file, model);
                catalogue.put(file.getFileName().toString(), fingerprint(file, slow));
            }
        } finally {
            for (File file : folder.toFile().listFiles()) Files.delete(file.toPath());
            Files.delete(folder);
        }
        System.out.println("checksum " + catalogue.hashCode());
    }
}
