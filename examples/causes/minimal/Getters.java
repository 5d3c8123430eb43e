import java.lang.reflect.*;

/** slow: looks a getter up for each call. fixed: calls it. near: a kept Method that does real work. */
public class Getters {
    public long getSize() {
        return 7;
    }

    public long digest() {
        return Job.compute(5000);
    }

    static long read(Getters bean, int count, boolean reflects) throws Exception {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            if (!reflects) sum += bean.getSize();
            else for (Method method : Getters.class.getMethods()) if (method.getName().equals("getSize")) sum += (long) method.invoke(bean);
        }
        return sum;
    }

    static long invoke(Method method, Getters bean) throws Exception {
        long sum = 0;
        for (int i = 0; i < 100; i++) sum += (long) method.invoke(bean);
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Getters bean = new Getters();
        Method digest = Getters.class.getMethod("digest");
        Job.run(args, step -> read(bean, 12_000, true), step -> read(bean, 12_000, false), step -> invoke(digest, bean));
    }
}
