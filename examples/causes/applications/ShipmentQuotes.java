// Turns shipment requests into quotes. slow copies the request by finding and invoking its getters and setters
// through reflection; fixed calls them directly.
import java.lang.reflect.Method;
import java.util.*;

public class ShipmentQuotes {
    public static class Shipment {
        private int grams, origin, destination;
        public int getGrams() { return grams; }
        public int getOrigin() { return origin; }
        public int getDestination() { return destination; }
        public void setGrams(int value) { grams = value; }
        public void setOrigin(int value) { origin = value; }
        public void setDestination(int value) { destination = value; }
    }

    static void copyProperties(Shipment from, Shipment to, boolean slow) throws ReflectiveOperationException {
        if (slow) {
            for (Method getter : from.getClass().getMethods()) {
                if (!getter.getName().startsWith("get") || getter.getDeclaringClass() == Object.class) continue;
                to.getClass().getMethod("set" + getter.getName().substring(3), int.class).invoke(to, getter.invoke(from));
            }
        } else {
            to.setGrams(from.getGrams());
            to.setOrigin(from.getOrigin());
            to.setDestination(from.getDestination());
        }
    }

    static long cheapestRoute(Shipment shipment, int[][] rates) {
        int[] outbound = rates[shipment.getOrigin()], inbound = rates[shipment.getDestination()];
        long best = Long.MAX_VALUE;
        for (int hub = 0; hub < rates.length; hub++) best = Math.min(best, (long) outbound[hub] + inbound[hub]);
        return best * (1 + shipment.getGrams() / 500);
    }

    public static void main(String[] args) throws Exception {
        boolean slow = args[0].equals("slow");
        SplittableRandom random = new SplittableRandom(9);
        int[][] rates = new int[650][];
        for (int i = 0; i < rates.length; i++) rates[i] = random.ints(rates.length, 100, 5000).toArray();
        long checksum = 0;
        for (int i = 0; i < 1_800_000; i++) {
            Shipment request = new Shipment(), quoted = new Shipment();
            request.setGrams(random.nextInt(30_000));
            request.setOrigin(random.nextInt(rates.length));
            request.setDestination(random.nextInt(rates.length));
            copyProperties(request, quoted, slow);
            checksum += cheapestRoute(quoted, rates);
        }
        System.out.println("checksum " + checksum);
    }
}
