// Simulates market scenarios and lets six desks value their positions in each. The desks spin
// while they wait for a scenario, and take the processors from the thread that produces it.
import java.util.*;
import java.util.concurrent.*;

public class RiskValuation {
  static final int SCENARIOS = 130;
  static boolean slow;

  static class Desk implements Callable<Long> {
    final BlockingQueue<double[]> inbox = new LinkedBlockingQueue<>();
    final int position;

    Desk(int position) {
      this.position = position;
    }

    @Override
    public Long call() throws InterruptedException {
      long value = 0;
      for (int i = 0; i < SCENARIOS; i++) {
        for (double price : nextScenario()) value += Math.round(price * position);
      }
      return value;
    }

    double[] nextScenario() throws InterruptedException {
      if (!slow) return inbox.take();
      double[] prices;
      while ((prices = inbox.poll()) == null) Thread.onSpinWait();
      return prices;
    }
  }

  public static void main(String[] args) throws Exception {
    slow = args[0].equals("slow");
    ExecutorService floor = Executors.newFixedThreadPool(6);
    List<Desk> desks = new ArrayList<>();
    List<Future<Long>> values = new ArrayList<>();
    for (int i = 1; i <= 6; i++) {
      Desk desk = new Desk(i * 100);
      desks.add(desk);
      values.add(floor.submit(desk));
    }
    floor.shutdown();
    for (int scenario = 0; scenario < SCENARIOS; scenario++) {
      double[] prices = simulate(scenario);
      for (Desk desk : desks) desk.inbox.put(prices);
    }
    long total = 0;
    for (Future<Long> value : values) total += value.get();
    System.out.println("checksum " + total);
  }

  static double[] simulate(int scenario) {
    SplittableRandom random = new SplittableRandom(scenario);
    double[] prices = new double[200];
    for (int asset = 0; asset < prices.length; asset++) {
      double price = 100;
      for (int tick = 0; tick < 12_000; tick++) price *= 1 + (random.nextDouble() - 0.5) * 0.002;
      prices[asset] = price;
    }
    return prices;
  }
}
