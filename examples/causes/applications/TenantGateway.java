// Serves requests through a proxy that counts each tenant's calls. slow gives every request its own class loader,
// so a new proxy class is defined each time; fixed uses the application's loader.
import java.lang.reflect.Proxy;
import java.util.*;

public class TenantGateway {
    public interface Reports {
        long medianOrder(long customer);
    }

    static class OrderReports implements Reports {
        @Override public long medianOrder(long customer) {
            int[] orders = new SplittableRandom(customer).ints(8_000, 100, 90_000).toArray();
            Arrays.sort(orders);
            return orders[orders.length / 2];
        }
    }

    static final long[] calls = new long[16];
    static boolean slow;

    static Reports metered(Reports target, int tenant) {
        ClassLoader application = TenantGateway.class.getClassLoader();
        ClassLoader loader = slow ? new ClassLoader("tenant-" + tenant, application) {} : application;
        return (Reports) Proxy.newProxyInstance(loader, new Class<?>[] {Reports.class}, (proxy, method, arguments) -> {
            calls[tenant]++;
            return method.invoke(target, arguments);
        });
    }

    public static void main(String[] args) {
        slow = args[0].equals("slow");
        Reports reports = new OrderReports();
        long checksum = 0;
        for (int request = 0; request < 2_000; request++) {
            checksum += metered(reports, request % calls.length).medianOrder(request);
        }
        System.out.println("checksum " + (checksum + Arrays.hashCode(calls)));
    }
}
