import java.lang.reflect.*;
import java.util.function.*;

/** slow: a new class loader, and so a new class, for each proxy. fixed: one loader. near: many proxies of it. */
public class Proxies {
    static final ClassLoader KEPT = new ClassLoader() {};

    static long call(int count, boolean keeps) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            ClassLoader loader = keeps ? KEPT : new ClassLoader() {};
            Class<?>[] types = {LongSupplier.class};
            sum += ((LongSupplier) Proxy.newProxyInstance(loader, types, (proxy, method, none) -> 7L)).getAsLong();
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Job.run(args, step -> call(10, false), step -> call(10, true), step -> call(300, true));
    }
}
