/** Run as TrapStorm. The code is recompiled for each new size class until HotSpot gives up; then a null label traps on every call. */
public class Parcels {
    public static void main(String[] args) {
        for (int size = 0; size < 6; size++) {
            for (int batch = 0; batch < 300; batch++) Bench.sink += ship(size, size == 5 ? null : "fragile") + SkewedPool.unit(batch);
        }
    }

    static long ship(int size, String label) {
        long sum = 0;
        for (int grams = 0; grams < 1000; grams++) sum += postage(size, grams, label);
        return sum;
    }

    static int postage(int size, int grams, String label) {
        int price = label == null ? 1 : label.length();
        if (size == 1) price += grams / 3;
        if (size == 2) price += grams / 5;
        if (size == 3) price += grams / 7;
        if (size == 4) price += grams / 11;
        return price;
    }
}
