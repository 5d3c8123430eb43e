// Threads that wait for each other: for `monitors`, for `classes`, or for tasks of their own `pool`.
// They are daemons, and main gives up on them after three seconds.
import java.util.concurrent.*;

public class Deadlocks {
  static final CountDownLatch bothBegan = new CountDownLatch(2);
  static final ExecutorService pool =
      Executors.newFixedThreadPool(2, task -> {
        Thread thread = Executors.defaultThreadFactory().newThread(task);
        thread.setName("worker-" + thread.getId());
        thread.setDaemon(true);
        return thread;
      });

  static class Metres {
    static final double FEET = meet() / Feet.METRES;
  }

  static class Feet {
    static final double METRES = meet() / Metres.FEET;
  }

  static int meet() {
    bothBegan.countDown();
    while (bothBegan.getCount() > 0) Thread.yield();
    return 1;
  }

  static int swap(Object first, Object second) {
    synchronized (first) {
      meet();
      synchronized (second) {
        return 1;
      }
    }
  }

  static int delegate() throws Exception {
    meet();
    return pool.submit(() -> 1).get();
  }

  public static void main(String[] args) throws Exception {
    Object left = new Object();
    Object right = new Object();
    Future<?> last;
    if (args[0].equals("monitors")) {
      pool.submit(() -> swap(left, right));
      last = pool.submit(() -> swap(right, left));
    } else if (args[0].equals("classes")) {
      pool.submit(() -> Metres.FEET);
      last = pool.submit(() -> Feet.METRES);
    } else {
      pool.submit(Deadlocks::delegate);
      last = pool.submit(Deadlocks::delegate);
    }
    try {
      last.get(3, TimeUnit.SECONDS);
    } catch (TimeoutException e) {
      System.out.println("gave up");
    }
  }
}
