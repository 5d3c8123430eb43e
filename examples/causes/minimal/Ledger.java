import java.io.*;

/** slow: syncs after each entry. fixed: never. near: once for a thousand entries. */
public class Ledger {
    static long append(FileOutputStream file, int count, boolean syncs) throws IOException {
        for (int i = 0; i < count; i++) {
            file.write(new byte[1024]);
            if (syncs) file.getFD().sync();
        }
        return count;
    }

    public static void main(String[] args) throws Exception {
        try (FileOutputStream file = new FileOutputStream("ledger.bin")) {
            Job.run(args, step -> append(file, 5, true), step -> append(file, 5, false),
                step -> append(file, 4, false) + append(file, 1, step % 200 == 0));
        }
    }
}
