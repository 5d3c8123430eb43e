// Synthesises a recording and saves it as 16-bit samples. slow writes each sample straight to the file;
// fixed writes through a buffer.
import java.io.*;
import java.nio.file.*;
import java.util.Arrays;

public class ToneExport {
    static short[] synthesise(int length) {
        short[] samples = new short[length];
        for (int i = 0; i < length; i++) {
            double phase = 2 * Math.PI * 110 * i / 44_100, level = 0;
            for (int harmonic = 1; harmonic <= 24; harmonic++) level += Math.sin(phase * harmonic) / harmonic;
            samples[i] = (short) (level * 12_000);
        }
        return samples;
    }

    static void save(short[] samples, Path path, boolean slow) throws IOException {
        OutputStream file = new FileOutputStream(path.toFile());
        try (DataOutputStream out = new DataOutputStream(slow ? file : new BufferedOutputStream(file, 65536))) {
            for (short sample : samples) out.writeShort(sample);
        }
    }

    public static void main(String[] args) throws IOException {
        Path path = Files.createTempFile("tone", ".pcm");
        try {
            save(synthesise(1_600_000), path, args[0].equals("slow"));
            System.out.println("checksum " + Arrays.hashCode(Files.readAllBytes(path)));
        } finally {
            Files.delete(path);
        }
    }
}
