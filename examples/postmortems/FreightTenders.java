// Asks four hauliers for a price for each load and takes the best. The fault: each CompletableFuture is joined in
// the stream that starts it, so the hauliers are asked one after another.
import java.util.*;
import java.util.concurrent.*;
import java.util.stream.*;
import org.json.simple.*;

public class FreightTenders {
    static final int LOADS = 92;
    static final List<String> HAULIERS = List.of("Ashby", "Brandt", "Corvo", "Dunmore");
    static final ExecutorService CALLS = Executors.newFixedThreadPool(8);

    record Load(int id, int pallets, int miles) {}
    record Bid(String haulier, long pence) {}

    static String tender(String haulier, Load load) {
        try {
            Thread.sleep(16); // Stands for the haulier's reply time.
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        long rate = 90 + Math.floorMod(Objects.hash(haulier, load.id()), 37);
        return JSONValue.toJSONString(Map.of("haulier", haulier, "pence", rate * load.miles() + 400 * load.pallets()));
    }

    static Bid read(String reply) {
        JSONObject bid = (JSONObject) JSONValue.parse(reply);
        return new Bid((String) bid.get("haulier"), (Long) bid.get("pence"));
    }

    static Bid award(Load load, boolean slow) {
        Stream<CompletableFuture<Bid>> bids = HAULIERS.stream()
            .map(h -> CompletableFuture.supplyAsync(() -> tender(h, load), CALLS).thenApply(FreightTenders::read));
        if (!slow) bids = bids.toList().stream();
        return bids.map(CompletableFuture::join).min(Comparator.comparingLong(Bid::pence)).orElseThrow();
    }

    public static void main(String[] args) {
        boolean slow = args[0].equals("slow");
        Random random = new Random(3);
        Map<String, Long> spend = new TreeMap<>();
        for (int n = 0; n < LOADS; n++) {
            Load load = new Load(n, 1 + random.nextInt(26), 20 + random.nextInt(400));
            Bid best = award(load, slow);
            spend.merge(best.haulier(), best.pence(), Long::sum);
        }
        CALLS.shutdown();
        System.out.println("checksum " + spend.hashCode());
    }
}
