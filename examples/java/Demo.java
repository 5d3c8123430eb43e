/** The program behind `hotseam demo`: one slow line of its own, and two methods that the JIT serves badly. */
public class Demo {
    public static void main(String[] args) {
        Megamorphic.fillShapes();
        Bench.run(args, Demo::batch);
    }

    static long batch(long s) {
        for (int i = 0; i < 9000; i++) s += isAddress("u" + i + "@example.org") ? 1 : 0;
        for (int i = 0; i < 20; i++) s = HugeMethod.batchPlanted(s);
        for (int i = 0; i < 500; i++) s = Megamorphic.sumPlanted(s);
        return s;
    }

    static boolean isAddress(String text) {
        return text.matches("(?i)[a-z0-9._]+@[a-z0-9-]+\\.(com|org|net|edu|gov|info|io|dev|eu|de|fr|uk)");
    }
}
