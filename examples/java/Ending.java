import java.lang.reflect.Field;

/**
 * Spins, then ends as told: return|exit|halt|crash|wait SECONDS.
 * "wait" prints READY and its pid, then spins on for a minute, leaving time for a signal.
 */
public class Ending {
    public static void main(String[] args) throws Exception {
        spin(Double.parseDouble(args[1]));
        if (args[0].equals("exit")) System.exit(3);
        if (args[0].equals("halt")) Runtime.getRuntime().halt(4);
        if (args[0].equals("crash")) crash();
        if (args[0].equals("wait")) {
            String pidAtHost = java.lang.management.ManagementFactory.getRuntimeMXBean().getName();
            System.out.println("READY " + pidAtHost.split("@")[0]);
            spin(60);
        }
    }

    static void spin(double seconds) {
        long end = System.nanoTime() + (long) (seconds * 1e9), s = 1;
        while (System.nanoTime() < end) s = Healthy.heavy(s);
        Bench.sink = s;
    }

    static void crash() throws Exception {
        Class<?> unsafe = Class.forName("sun.misc.Unsafe");
        Field instance = unsafe.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        unsafe.getMethod("putAddress", long.class, long.class).invoke(instance.get(null), 0L, 0L);
    }
}
