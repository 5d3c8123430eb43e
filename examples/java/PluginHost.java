import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/**
 * Fills the code cache with copies of one plugin, each in its own class loader. Run it with
 *   -XX:+SegmentedCodeCache -XX:ReservedCodeCacheSize=14m -XX:NonNMethodCodeHeapSize=6m
 *   -XX:-UseCodeCacheFlushing -XX:IncreaseFirstTierCompileThresholdAt=99 -Xbatch
 * planted: serve() gets hot after the cache has filled. early: serve() was compiled before, so no harm is done.
 */
public class PluginHost {
    static final List<IntUnaryOperator> PLUGINS = new ArrayList<>();
    static final List<MemoryPoolMXBean> POOLS = ManagementFactory.getMemoryPoolMXBeans();
    static final long[] TABLE = new long[512];

    public static void main(String[] args) throws Exception {
        // A full cache has no room for linking, so the lambda is linked first.
        java.util.function.LongUnaryOperator work = PluginHost::serve;
        Bench.run(new String[] {"", Bench.planted(args) ? "0" : "1"}, Bench.planted(args) ? s -> s : work);
        byte[] plugin = read("PluginHost$Plugin.class");
        // Stops soon after the cache does: plugins that run uncompiled would be victims themselves.
        for (int stalled = 0; stalled < 3 && PLUGINS.size() < 400; ) {
            long before = compiledBytes();
            IntUnaryOperator copy = (IntUnaryOperator) new Loader().define(plugin).getConstructor().newInstance();
            PLUGINS.add(copy);
            for (int call = 0; call < 400; call++) Bench.sink += copy.applyAsInt(call);
            stalled = compiledBytes() == before ? stalled + 1 : 0;
        }
        Bench.run(args, work);
    }

    static long serve(long s) {
        for (int i = 0; i < 20000; i++) s = s * 31 + (TABLE[i & 511] ^= s >>> 9);
        return s;
    }

    static long compiledBytes() {
        long used = 0;
        for (MemoryPoolMXBean pool : POOLS) if (pool.getName().contains("profiled")) used += pool.getUsage().getUsed();
        return used;
    }

    static byte[] read(String name) throws IOException {
        try (InputStream in = PluginHost.class.getResourceAsStream(name)) {
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            for (int b; (b = in.read()) >= 0; ) out.write(b);
            return out.toByteArray();
        }
    }

    static final class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    /** Little bytecode, but C1 inlines it into many kilobytes. */
    public static final class Plugin implements IntUnaryOperator {
        public int applyAsInt(int x) { return c(c(c(c(c(c(c(c(x)))))))); }
        static int c(int x) { return b(b(b(b(x)))); }
        static int b(int x) { return a(a(a(a(x)))); }
        static int a(int x) { return x < 0 ? 9 / x : x - 3; }
    }
}
