// Prices meter readings on ledgers that each belong to one thread. Every reading makes its own
// round trip to that thread, and the hand-off costs far more than the pricing.
import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import com.google.common.util.concurrent.*;
import java.util.*;
import java.util.concurrent.*;

public class MeterBilling {
  static boolean slow;

  record Reading(int meter, int wattHours) {}

  static class Ledger {
    final ListeningExecutorService owner =
        MoreExecutors.listeningDecorator(Executors.newSingleThreadExecutor());
    final long[] balances = new long[1000];

    long post(Reading reading) {
      int tariff = 10 + (Hashing.murmur3_32_fixed().hashInt(reading.meter()).asInt() & 7);
      balances[reading.meter()] += (long) tariff * reading.wattHours();
      return balances[reading.meter()];
    }

    long postAll(List<Reading> readings) {
      long sum = 0;
      for (Reading reading : readings) sum += post(reading);
      return sum;
    }
  }

  public static void main(String[] args) {
    slow = args[0].equals("slow");
    long total = 0;
    for (int region = 0; region < 5; region++) {
      Ledger ledger = new Ledger();
      try {
        total += billRegion(ledger, readings(region));
      } finally {
        ledger.owner.shutdown();
      }
    }
    System.out.println("checksum " + total);
  }

  static List<Reading> readings(int region) {
    SplittableRandom random = new SplittableRandom(region);
    List<Reading> readings = new ArrayList<>();
    for (int i = 0; i < 20_000; i++) {
      readings.add(new Reading(random.nextInt(1000), random.nextInt(500)));
    }
    return readings;
  }

  static long billRegion(Ledger ledger, List<Reading> readings) {
    long sum = 0;
    if (slow) {
      for (Reading reading : readings) {
        sum += Futures.getUnchecked(ledger.owner.submit(() -> ledger.post(reading)));
      }
    } else {
      for (List<Reading> page : Lists.partition(readings, 10_000)) {
        sum += Futures.getUnchecked(ledger.owner.submit(() -> ledger.postAll(page)));
      }
    }
    return sum;
  }
}
