/** Methods whose bytecode is hard to add to: switches, handlers, objects that are not yet initialised, and recursion. */
public class Contortions {
    public static void main(String[] args) {
        for (int i = 0; i < 12; i++) {
            System.out.println(choose(i, i * 1000L) + " " + guard(i) + " " + build(i % 2 == 0) + " " + sum(i));
            try {
                fail(null, i);
            } catch (RuntimeException failure) {
                System.out.println(failure.getClass() + " " + java.util.Arrays.toString(failure.getStackTrace()));
            }
        }
    }

    static String choose(int near, long far) {
        switch (near) {
            case 0: return "zero";
            case 1: return "one";
            case 2: break;
            case 3: return "three";
        }
        switch ((int) far) {
            case 2000: return "two";
            case 9000: return "nine";
            default: return near > 6 ? "many" : "few";
        }
    }

    static synchronized double guard(int divisor) {
        try {
            synchronized (Contortions.class) {
                if (divisor > 8) return 0.5;
                return 12 / (divisor % 4);
            }
        } catch (ArithmeticException failure) {
            return -1;
        } finally {
            divisor += 300;
        }
    }

    static Object build(boolean isEven) {
        if (System.nanoTime() == 0) return null;
        return new StringBuilder(isEven ? "even" : "odd");
    }

    static long sum(int last) {
        do {
            if (last == 0) return 0;
        } while (last < 0);
        return last + sum(last - 1);
    }

    static void fail(int[] none, int i) {
        if (i % 2 == 0) throw new IllegalStateException();
        none[i]++;
    }
}
