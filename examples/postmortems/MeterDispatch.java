// Sends tariff updates to smart meters over eight ordered lanes. The fault: lanes are chosen by supplier, and one
// supplier has most of the meters, so one worker does nearly everything.
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.LongAdder;
import org.apache.commons.codec.digest.*;

public class MeterDispatch {
    static final int LANES = 8, UPDATES = 1_800;
    final List<ExecutorService> lanes = new ArrayList<>();
    final LongAdder receipts = new LongAdder();
    final boolean slow;

    record Update(String supplier, String meter, int pence) {}

    MeterDispatch(boolean slow) {
        this.slow = slow;
        for (int n = 0; n < LANES; n++) lanes.add(Executors.newSingleThreadExecutor());
    }

    void transmit(Update update) {
        String signature = new HmacUtils(HmacAlgorithms.HMAC_SHA_256, update.supplier())
            .hmacHex(update.meter() + "=" + update.pence());
        try {
            Thread.sleep(6); // Stands for the radio's acknowledgement.
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        receipts.add(signature.hashCode());
    }

    void route(Update update) {
        String key = slow ? update.supplier() : update.meter();
        lanes.get(Math.floorMod(MurmurHash3.hash32x86(key.getBytes()), LANES)).execute(() -> transmit(update));
    }

    long close() throws InterruptedException {
        lanes.forEach(ExecutorService::shutdown);
        for (ExecutorService lane : lanes) lane.awaitTermination(5, TimeUnit.MINUTES);
        return receipts.sum();
    }

    public static void main(String[] args) throws Exception {
        MeterDispatch dispatch = new MeterDispatch(args[0].equals("slow"));
        Random random = new Random(4);
        for (int n = 0; n < UPDATES; n++) {
            String supplier = random.nextInt(100) < 54 ? "National" : "Local" + random.nextInt(30);
            dispatch.route(new Update(supplier, "M" + n, 20 + random.nextInt(15)));
        }
        System.out.println("checksum " + dispatch.close());
    }
}
