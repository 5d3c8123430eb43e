/** slow: a static initialiser fills a table of which one entry is read. fixed: that entry is computed alone. */
public class Tables {
    static final class Codes {
        static final long[] ALL = new long[100_000];

        static {
            for (int i = 0; i < ALL.length; i++) ALL[i] = SkewedPool.unit(i);
        }
    }

    public static void main(String[] args) {
        System.out.println((args[0].equals("slow") ? Codes.ALL[7] : SkewedPool.unit(7)) + SkewedPool.crunch(150));
    }
}
