import java.io.*;
import java.nio.file.*;

/** slow: reads a file byte by byte. fixed: through a buffer. near: reads a far larger file in blocks. */
public class Bytes {
    static long checksum(InputStream file) throws IOException {
        long sum = 0;
        try (file) {
            for (int next; (next = file.read()) >= 0; ) sum += next + 1;
        }
        return sum;
    }

    static long copy(InputStream file) throws IOException {
        try (file) {
            return file.transferTo(OutputStream.nullOutputStream());
        }
    }

    public static void main(String[] args) throws Exception {
        File small = Files.write(Path.of("small.bin"), new byte[5000]).toFile();
        File large = Files.write(Path.of("large.bin"), new byte[8 << 20]).toFile();
        Job.run(args, step -> checksum(new FileInputStream(small)),
            step -> checksum(new BufferedInputStream(new FileInputStream(small))), step -> copy(new FileInputStream(large)));
    }
}
