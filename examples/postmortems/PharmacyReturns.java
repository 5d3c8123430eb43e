// Totals the monthly returns of pharmacies, which arrive in one tar.gz, with Commons Compress. The fault: it opens
// the archive anew for each pharmacy and unpacks it from the start until it meets that pharmacy's entry.
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.*;
import java.nio.file.*;
import java.util.*;
import org.apache.commons.compress.archivers.tar.*;
import org.apache.commons.compress.compressors.gzip.*;

public class PharmacyReturns {
    static final int PHARMACIES = 170, LINES = 2500;
    static final Map<String, Long> centsByProduct = new TreeMap<>();

    static Set<String> receive(Path archive) throws IOException {
        Random random = new Random(3);
        Set<String> due = new LinkedHashSet<>();
        try (TarArchiveOutputStream tar = new TarArchiveOutputStream(
                new GzipCompressorOutputStream(new BufferedOutputStream(Files.newOutputStream(archive))))) {
            for (int p = 0; p < PHARMACIES; p++) {
                StringBuilder text = new StringBuilder();
                for (int i = 0; i < LINES; i++) {
                    text.append("MED-").append(random.nextInt(900)).append(',').append(1 + random.nextInt(9))
                            .append(',').append(random.nextInt(9000)).append(i % 7 == 0 ? ",exempt\n" : ",paid\n");
                }
                byte[] bytes = text.toString().getBytes(UTF_8);
                TarArchiveEntry entry = new TarArchiveEntry("returns/pharmacy-" + p + ".csv");
                entry.setSize(bytes.length);
                tar.putArchiveEntry(entry);
                tar.write(bytes);
                tar.closeArchiveEntry();
                if (p % 15 != 0) due.add(entry.getName());
            }
        }
        return due;
    }

    static TarArchiveInputStream open(Path archive) throws IOException {
        InputStream file = new BufferedInputStream(Files.newInputStream(archive));
        return new TarArchiveInputStream(new GzipCompressorInputStream(file));
    }

    static byte[] readReturn(Path archive, String name) throws IOException {
        try (TarArchiveInputStream tar = open(archive)) {
            for (TarArchiveEntry entry; (entry = tar.getNextTarEntry()) != null; ) {
                if (entry.getName().equals(name)) return tar.readAllBytes();
            }
        }
        throw new FileNotFoundException(name);
    }

    static void book(byte[] content) {
        new String(content, UTF_8).lines().forEach(line -> {
            String[] field = line.split(",");
            long cents = Long.parseLong(field[1]) * Long.parseLong(field[2]);
            centsByProduct.merge(field[0], field[3].equals("exempt") ? cents : cents * 8 / 10, Long::sum);
        });
    }

    static void settle(Path archive, Set<String> due, boolean slow) throws IOException {
        if (slow) {
            for (String name : due) book(readReturn(archive, name));
            return;
        }
        try (TarArchiveInputStream tar = open(archive)) {
            for (TarArchiveEntry entry; (entry = tar.getNextTarEntry()) != null; ) {
                if (due.contains(entry.getName())) book(tar.readAllBytes());
            }
        }
    }

    public static void main(String[] args) throws IOException {
        Path archive = Files.createTempFile("returns", ".tar.gz");
        try {
            settle(archive, receive(archive), args[0].equals("slow"));
        } finally {
            Files.delete(archive);
        }
        System.out.println("checksum " + centsByProduct.size() + " " + centsByProduct.toString().hashCode());
    }
}
