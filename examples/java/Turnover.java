import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;

/** For the given seconds, starts threads that each run a class of their own, and has those classes unloaded. The heap grows meanwhile. */
public class Turnover {
    static final List<byte[]> KEPT = new ArrayList<>();

    static void runOnce() {
        InvocationHandler work = (proxy, method, arguments) -> {
            Ending.spin(0.004);
            return null;
        };
        ((Runnable) Proxy.newProxyInstance(new URLClassLoader(new URL[0]), new Class<?>[] {Runnable.class}, work)).run();
    }

    public static void main(String[] args) throws Exception {
        for (long end = System.nanoTime() + Long.parseLong(args[0]) * 1_000_000_000L; System.nanoTime() < end; ) {
            List<Thread> threads = new ArrayList<>();
            for (int i = 0; i < 40; i++) threads.add(new Thread(Turnover::runOnce));
            threads.forEach(Thread::start);
            for (Thread thread : threads) thread.join();
            KEPT.add(new byte[400_000]);
            System.gc();
        }
        System.out.println("done");
    }
}
