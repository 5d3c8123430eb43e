// Checks postal addresses against a gazetteer in a parallel stream. The fault: the blocking look-ups run on the
// common ForkJoinPool, which is sized for the cores (pinned here to what two cores give), not for waiting.
import java.util.*;
import java.util.concurrent.*;
import org.apache.commons.codec.language.DoubleMetaphone;
import org.apache.commons.lang3.StringUtils;

public class AddressCleansing {
    static final int ADDRESSES = 520;
    static final String[] STREETS = {"Mill  Lane", "High Street ", " Church Road", "Caf\u00e9 Row", "Station   Way"};
    static final DoubleMetaphone SOUNDS = new DoubleMetaphone();

    record Address(int number, String street) {}

    static Address tidy(Address raw) {
        return new Address(raw.number(), StringUtils.stripAccents(StringUtils.normalizeSpace(raw.street())));
    }

    static long locate(Address address) {
        try {
            Thread.sleep(20); // Stands for the gazetteer's reply time.
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        return SOUNDS.encode(address.street()).hashCode() * 1_000L + address.number();
    }

    static List<Long> verify(List<Address> batch, boolean slow) throws Exception {
        if (slow) return batch.parallelStream().map(AddressCleansing::tidy).map(AddressCleansing::locate).toList();
        ExecutorService calls = Executors.newFixedThreadPool(7);
        try {
            List<Future<Long>> pending = new ArrayList<>();
            for (Address address : batch) pending.add(calls.submit(() -> locate(tidy(address))));
            List<Long> places = new ArrayList<>();
            for (Future<Long> place : pending) places.add(place.get());
            return places;
        } finally {
            calls.shutdown();
        }
    }

    public static void main(String[] args) throws Exception {
        System.setProperty("java.util.concurrent.ForkJoinPool.common.parallelism", "1");
        Random random = new Random(8);
        List<Address> batch = new ArrayList<>();
        for (int n = 0; n < ADDRESSES; n++) {
            batch.add(new Address(1 + random.nextInt(200), STREETS[random.nextInt(STREETS.length)]));
        }
        System.out.println("checksum " + verify(batch, args[0].equals("slow")).hashCode());
    }
}
