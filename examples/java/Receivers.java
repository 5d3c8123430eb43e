/**
 * One call site on an abstract class, and three ways in which that is harmless.
 * two: two receivers, which C2 inlines. dominant: five, one of them at 95%. heavy: five, each with a long body.
 * split: the control for "two", with a site for each class. heavy-split: the control for "heavy".
 */
public class Receivers {
    abstract static class Rule {
        int weight = 3;
        abstract int score(int x);
        abstract long digest(long s);
    }
    static final class Add extends Rule {
        int score(int x) { return x + weight; }
        long digest(long s) { for (int i = 0; i < 400; i++) s = (s ^ s >>> 11) * 31 + weight; return s; }
    }
    static final class Scale extends Rule {
        int score(int x) { return x * weight; }
        long digest(long s) { for (int i = 0; i < 400; i++) s = (s ^ s >>> 13) * 37 + weight; return s; }
    }
    static final class Flip extends Rule {
        int score(int x) { return x ^ weight; }
        long digest(long s) { for (int i = 0; i < 400; i++) s = (s ^ s >>> 15) * 41 + weight; return s; }
    }
    static final class Shift extends Rule {
        int score(int x) { return x >> weight; }
        long digest(long s) { for (int i = 0; i < 400; i++) s = (s ^ s >>> 17) * 43 + weight; return s; }
    }
    static final class Mask extends Rule {
        int score(int x) { return x | weight; }
        long digest(long s) { for (int i = 0; i < 400; i++) s = (s ^ s >>> 19) * 47 + weight; return s; }
    }

    static final Rule[] RULES = new Rule[2000];

    public static void main(String[] args) {
        String mode = args.length > 0 ? args[0] : "two";
        Rule[] kinds = {new Add(), new Scale(), new Flip(), new Shift(), new Mask()};
        for (int i = 0; i < RULES.length; i++) {
            if (mode.startsWith("heavy")) RULES[i] = kinds[i % 5];
            else if (mode.equals("dominant")) RULES[i] = kinds[i % 20 == 0 ? 1 + i / 20 % 4 : 0];
            else RULES[i] = kinds[i % 2];
        }
        if (mode.equals("heavy")) Bench.run(args, Receivers::digestAll);
        else if (mode.equals("heavy-split")) Bench.run(args, Receivers::digestSplit);
        else if (mode.equals("split")) Bench.run(args, Receivers::scoreSplit);
        else Bench.run(args, Receivers::scoreAll);
    }

    static long scoreAll(long s) {
        for (int i = 0; i < RULES.length; i++) s += RULES[i].score(i);
        return s;
    }

    static long scoreSplit(long s) {
        for (int i = 0; i < RULES.length; i += 2) s += RULES[i].score(i) + RULES[i + 1].score(i + 1);
        return s;
    }

    static long digestAll(long s) {
        for (int i = 0; i < 50; i++) s = RULES[i].digest(s);
        return s;
    }

    static long digestSplit(long s) {
        for (int i = 0; i < 50; i += 5)
            s = RULES[i + 4].digest(RULES[i + 3].digest(RULES[i + 2].digest(RULES[i + 1].digest(RULES[i].digest(s)))));
        return s;
    }
}
