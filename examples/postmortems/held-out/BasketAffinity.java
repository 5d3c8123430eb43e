// Counts which groceries are bought together and picks each product's best companion. The fault: millions of counts
// are kept as boxed Integers in a Guava hash table, where an int matrix would do.
import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Table;
import java.util.*;

public class BasketAffinity {
    static final int PRODUCTS = 1_800, BASKETS = 13_000;

    interface Companions {
        void note(int product, int companion);

        int timesWith(int product, int companion);
    }

    static class Ledger implements Companions {
        final Table<Integer, Integer, Integer> counts = HashBasedTable.create();

        public void note(int product, int companion) {
            Integer count = counts.get(product, companion);
            counts.put(product, companion, count == null ? 1 : count + 1);
        }

        public int timesWith(int product, int companion) {
            Integer count = counts.get(product, companion);
            return count == null ? 0 : count;
        }
    }

    static class Chart implements Companions {
        final int[][] counts = new int[PRODUCTS][PRODUCTS];

        public void note(int product, int companion) {
            counts[product][companion]++;
        }

        public int timesWith(int product, int companion) {
            return counts[product][companion];
        }
    }

    static int[] nextBasket(Random till) {
        int[] basket = new int[4 + till.nextInt(30)];
        for (int n = 0; n < basket.length; n++) basket[n] = (int) (PRODUCTS * Math.pow(till.nextDouble(), 1.5));
        return basket;
    }

    static void ringUp(int[] basket, Companions companions) {
        for (int product : basket) {
            for (int companion : basket) if (product != companion) companions.note(product, companion);
        }
    }

    static long suggestion(int product, Companions companions) {
        int best = 0, most = 0;
        for (int companion = 0; companion < PRODUCTS; companion++) {
            int times = companions.timesWith(product, companion);
            if (times > most) {
                best = companion;
                most = times;
            }
        }
        return (long) best * BASKETS + most;
    }

    public static void main(String[] args) {
        Companions companions = args[0].equals("slow") ? new Ledger() : new Chart();
        Random till = new Random(14);
        for (int n = 0; n < BASKETS; n++) ringUp(nextBasket(till), companions);
        long checksum = 0;
        for (int product = 0; product < PRODUCTS; product++) checksum = checksum * 31 + suggestion(product, companions);
        System.out.println("checksum " + checksum);
    }
}
