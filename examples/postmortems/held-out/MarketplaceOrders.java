// Confirms marketplace orders on eight RxJava lanes, keeping each order's events in sequence. The fault: events are
// routed by seller and one seller has most of them, so one lane does the work while seven sit idle.
import io.reactivex.rxjava3.core.Observable;
import io.reactivex.rxjava3.schedulers.Schedulers;
import java.util.*;

public class MarketplaceOrders {
    static final int ORDERS = 480, LANES = 8;
    static final String[] STEPS = {"placed", "paid", "packed"};

    record Event(int seller, int order, String step, int cents) {}

    record Confirmation(int order, String reference) {}

    static List<Event> morning() {
        Random random = new Random(21);
        int[] sellers = new int[ORDERS];
        for (int order = 0; order < ORDERS; order++) {
            sellers[order] = random.nextInt(100) < 80 ? 1_003 : 2_000 + random.nextInt(300);
        }
        List<Event> events = new ArrayList<>();
        for (String step : STEPS) {
            for (int order = 0; order < ORDERS; order++) {
                events.add(new Event(sellers[order], order, step, 300 + random.nextInt(20_000)));
            }
        }
        return events;
    }

    static int laneOf(Event event, boolean slow) {
        return (slow ? event.seller() : event.order()) % LANES;
    }

    static Confirmation confirm(Event event) throws InterruptedException {
        Thread.sleep(4); // Stands in for the fulfilment service.
        return new Confirmation(event.order(), event.step() + ":" + event.seller() + ":" + event.cents());
    }

    static List<Confirmation> dispatch(List<Event> events, boolean slow) {
        return Observable.fromIterable(events)
                .groupBy(event -> laneOf(event, slow))
                .flatMap(lane -> lane.observeOn(Schedulers.io()).map(MarketplaceOrders::confirm))
                .toList()
                .blockingGet();
    }

    static Map<Integer, List<String>> histories(List<Confirmation> confirmations) {
        Map<Integer, List<String>> histories = new TreeMap<>();
        for (Confirmation confirmation : confirmations) {
            histories.computeIfAbsent(confirmation.order(), order -> new ArrayList<>()).add(confirmation.reference());
        }
        return histories;
    }

    public static void main(String[] args) {
        List<Confirmation> confirmations = dispatch(morning(), args[0].equals("slow"));
        long checksum = 0;
        for (List<String> history : histories(confirmations).values()) checksum = checksum * 31 + history.hashCode();
        System.out.println("checksum " + checksum);
    }
}
