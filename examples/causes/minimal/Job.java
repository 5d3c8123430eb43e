/** Runs one variant of a program a thousand times, with about a millisecond of honest work after each. */
final class Job {
    interface Step {
        long run(int step) throws Exception;
    }

    static long sink;

    /** `near` is the healthy near miss: it uses the same classes as `slow` does, as they are meant to be used. */
    static void run(String[] args, Step slow, Step fixed, Step near) throws Exception {
        Step variant = args[0].equals("slow") ? slow : args[0].equals("fixed") ? fixed : near;
        for (int step = 0; step < 1000; step++) sink += variant.run(step) + compute(600_000);
        System.out.println(sink);
    }

    static long compute(int rounds) {
        long state = sink | 1;
        for (int i = 0; i < rounds; i++) state = (state ^ state >>> 7) * 31 + i;
        return state;
    }
}
