// Checks out carts on virtual threads (JDK 21). slow waits for the (simulated) payment inside synchronized, which
// holds the carrier thread; fixed guards the cart with a ReentrantLock.
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.ReentrantLock;

public class CartCheckout {
    static class Cart {
        final ReentrantLock lock = new ReentrantLock();
        final int id;
        long paid;

        Cart(int id) { this.id = id; }

        long checkOut(boolean slow) throws InterruptedException {
            long amount = bestPrice(id);
            if (slow) {
                synchronized (this) { return paid += authorise(amount); }
            }
            lock.lock();
            try {
                return paid += authorise(amount);
            } finally {
                lock.unlock();
            }
        }
    }

    static long bestPrice(int cart) {
        int[] offers = new SplittableRandom(cart).ints(50_000, 1_000, 900_000).toArray();
        Arrays.sort(offers);
        return Arrays.stream(offers, 0, 20).sum();
    }

    static long authorise(long amount) throws InterruptedException {
        Thread.sleep(9); // the payment provider's latency
        return amount + amount / 50;
    }

    public static void main(String[] args) throws Exception {
        boolean slow = args[0].equals("slow");
        ExecutorService executor = (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        long checksum = 0;
        for (int wave = 0; wave < 3; wave++) {
            List<Callable<Long>> checkouts = new ArrayList<>();
            for (int i = 0; i < 200; i++) {
                Cart cart = new Cart(wave * 200 + i);
                checkouts.add(() -> cart.checkOut(slow));
            }
            for (Future<Long> receipt : executor.invokeAll(checkouts)) checksum += receipt.get();
        }
        executor.shutdown();
        System.out.println("checksum " + checksum);
    }
}
