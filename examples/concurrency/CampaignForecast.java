// Simulates advertising auctions on four threads and adds up the spending. Every auction updates
// the same atomic totals, so the threads compete for them.
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicLong;

public class CampaignForecast {
  static final AtomicLong spending = new AtomicLong();
  static final AtomicLong bids = new AtomicLong();
  static boolean slow;

  public static void main(String[] args) throws Exception {
    slow = args[0].equals("slow");
    ExecutorService workers = Executors.newFixedThreadPool(4);
    List<Callable<Object>> markets = new ArrayList<>();
    for (int i = 0; i < 44; i++) {
      int market = i;
      markets.add(Executors.callable(() -> forecastMarket(market)));
    }
    try {
      for (Future<Object> market : workers.invokeAll(markets)) market.get();
    } finally {
      workers.shutdown();
    }
    System.out.println("checksum " + spending.get() + " " + bids.get());
  }

  static void forecastMarket(int market) {
    SplittableRandom random = new SplittableRandom(market);
    long marketSpending = 0;
    long marketBids = 0;
    for (int auction = 0; auction < 1_200_000; auction++) {
      long draw = random.nextLong();
      long bidders = 2 + (draw >>> 61);
      long price = clearingPrice(draw, bidders);
      if (slow) {
        spending.addAndGet(price);
        bids.addAndGet(bidders);
      } else {
        marketSpending += price;
        marketBids += bidders;
      }
    }
    spending.addAndGet(marketSpending);
    bids.addAndGet(marketBids);
  }

  static long clearingPrice(long draw, long bidders) {
    return 20 + (draw & 255) + bidders * (draw >>> 8 & 15);
  }
}
