import java.util.Arrays;

/** Run with -XX:+UseG1GC -Xmx128m. slow: sorts a fresh copy of a column of 1.6 MB for each query. fixed: copies into one array. */
public class Exports {
    static final long[] COLUMN = new long[200_000];
    static long[] copy = new long[COLUMN.length];

    public static void main(String[] args) {
        String[] names = new String[400_000];
        Arrays.setAll(names, Integer::toString);
        for (int query = 0; query < 2500; query++) Bench.sink += median(args[0].equals("slow")) + names[query].length();
    }

    static long median(boolean anew) {
        if (anew) copy = COLUMN.clone();
        else System.arraycopy(COLUMN, 0, copy, 0, COLUMN.length);
        Arrays.sort(copy);
        return copy[copy.length / 2];
    }
}
